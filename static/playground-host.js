// The host's side of an MCP App: its frame, and the JSON-RPC that passes by postMessage.

const VERSION = "2026-01-26";
const MAX_HEIGHT = 640;
const MAX_ROWS = 400;
const dark = matchMedia("(prefers-color-scheme: dark)");
const theme = () => document.documentElement.dataset.theme ?? (dark.matches ? "dark" : "light");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

// The same markup and colours as the rows that the site draws.
function highlight(message) {
  const parts = JSON.stringify(message, null, 2).split(/("(?:[^"\\]|\\.)*":?)/);
  return parts.flatMap((part, index) => {
    if (index % 2 === 0) return part;
    return part.endsWith(":") ? [element("span", "pg-k", part.slice(0, -1)), ":"] : element("span", "pg-s", part);
  });
}

function addRow(rows, message, fromApp) {
  if (rows.children.length >= MAX_ROWS) return;
  const title = String(message.method ?? (message.error ? "error" : "result"));
  const route = element("span", "sr-only", fromApp ? "App to client: " : "Client to app: ");
  const summary = element("summary", "", route, element("b", "", title));
  const body = Object.assign(element("pre", "pg-body", ...highlight(message)), { tabIndex: 0 });
  const row = element("li", fromApp ? "pg-request" : "pg-response");
  row.dataset.span = "0-1";
  row.append(element("details", "", summary, element("div", "pg-message", element("pre", "pg-head", "postMessage"), body)));
  rows.append(row);
  rows.dispatchEvent(new Event("playground:row", { bubbles: true }));
}

// Show the app of a run. `forward` takes one of its requests to the server, and gives the reply.
export function host(place, forward) {
  const app = JSON.parse(place.dataset.app);
  const rows = [...place.closest(".pg-run").querySelectorAll(".pg-rows")].at(-1);
  const frame = Object.assign(document.createElement("iframe"), { title: `App of ${app.tool.name}`, height: 280 });
  frame.sandbox = "allow-scripts";
  frame.src = place.dataset.frame;
  let initialized = false;

  function post(fields) {
    const message = { jsonrpc: "2.0", ...fields };
    addRow(rows, message, false);
    // An opaque origin has no name to address.
    frame.contentWindow?.postMessage(message, "*");
  }

  const handlers = {
    "ui/notifications/sandbox-proxy-ready"() {
      post({ method: "ui/notifications/sandbox-resource-ready", params: { html: app.html, csp: app.csp } });
    },
    "ui/initialize": () => ({
      result: {
        protocolVersion: VERSION,
        hostInfo: { name: "parley-playground", version: "1.0" },
        hostCapabilities: { serverTools: {}, serverResources: {} },
        hostContext: { theme: theme(), displayMode: "inline", containerDimensions: { maxHeight: MAX_HEIGHT } },
      },
    }),
    "ui/notifications/initialized"() {
      initialized = true;
      post({ method: "ui/notifications/tool-input", params: { arguments: app.arguments } });
      post({ method: "ui/notifications/tool-result", params: app.result });
    },
    "ui/notifications/size-changed"({ params }) {
      if (params?.height > 0) frame.height = Math.min(Math.ceil(params.height), MAX_HEIGHT);
    },
    ping: () => ({ result: {} }),
    "tools/call": forward,
    "resources/read": forward,
  };

  async function receive({ source, data }) {
    if (!frame.isConnected) return removeEventListener("message", receive);
    if (source !== frame.contentWindow || data?.jsonrpc !== "2.0") return;
    addRow(rows, data, true);
    if (!data.method) return data.id === "teardown" && remove();
    const known = Object.hasOwn(handlers, data.method);
    const reply = known ? await handlers[data.method](data) : { error: { code: -32601, message: "Method not found" } };
    if ("id" in data) post({ id: data.id, ...(reply ?? { error: { code: -32603, message: "The host got no answer." } }) });
  }

  function remove() {
    const hadFocus = place.contains(document.activeElement);
    frame.remove();
    if (hadFocus) place.querySelector("button").focus();
  }

  // An app is told before it goes, and has a second to answer.
  frame.addEventListener("teardown", () => {
    if (initialized) post({ id: "teardown", method: "ui/resource-teardown", params: { reason: "closed" } });
    setTimeout(remove, 1000);
  });
  addEventListener("message", receive);
  function tellTheme() {
    if (initialized && frame.isConnected) post({ method: "ui/notifications/host-context-changed", params: { theme: theme() } });
  }
  dark.addEventListener("change", tellTheme);
  addEventListener("themechange", tellTheme);
  const hadFocus = place.contains(document.activeElement);
  place.prepend(frame);
  if (hadFocus) frame.focus();
}
