// The lesson editor: autosave, live preview, and saving that never leaves the page.
// Without this file the same form posts and comes back.

import { goToLine, insert, replaceAll } from "./editor-text.js";

const form = document.getElementById("p-editor");
const { source } = form.elements;
const status = document.getElementById("p-saved");
const failure = document.getElementById("p-failure");
const report = document.getElementById("p-report");
const preview = document.getElementById("p-preview");

// The newest text that the server is known to hold.
let stored = source.dataset.unsaved === undefined ? source.defaultValue : null;

// Requests

async function post(url, fields) {
  const body = new FormData(form);
  for (const name of ["image", "bank", ...fields.map(([name]) => name)]) body.delete(name);
  for (const [name, value] of fields) body.append(name, value);
  // Signing in again in another tab changes the token under this page.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token) body.set("csrfmiddlewaretoken", token);
  const options = { method: "POST", body, headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(60_000) };
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server could not be reached.");
  });
  if (response.redirected || response.headers.has("HX-Redirect")) {
    throw new Error("You are signed out. Sign in again in another tab.");
  }
  if (!response.ok) throw new Error(`The server answered with error ${response.status}.`);
  return Object.assign(document.createElement("template"), { innerHTML: await response.text() }).content;
}

function fail(message) {
  failure.textContent = message;
  failure.hidden = false;
}

// A part of a reply holds the new content for the element with its id.
function fill(part) {
  const place = document.getElementById(part.id);
  if (place.innerHTML === part.innerHTML) return;
  const hadFocus = place.contains(document.activeElement);
  place.replaceChildren(...part.childNodes);
  if (hadFocus) source.focus();
}

// One write at a time, since each carries the revision that the last one made.
let queue = Promise.resolve();
function send(fields) {
  queue = queue.then(async () => {
    const text = source.value;
    const automatic = fields.action === "autosave";
    const attaching = fields.action === "attach";
    if (automatic && text === stored) return;
    try {
      // These two answer with a new text, which must not race with typing.
      source.readOnly = ["combine", "discard"].includes(fields.action);
      const reply = await post(location.pathname, Object.entries(fields)).finally(() => (source.readOnly = false));
      failure.hidden = true;
      for (const part of reply.querySelectorAll("#p-heading, #p-saved, #p-state, #p-notice")) fill(part);
      if (!automatic && !attaching) report.replaceChildren();
      report.append(...reply.getElementById("p-report").children);
      const { value: saved, dataset } = reply.querySelector("textarea");
      if (dataset.insert !== undefined) return insert(saved);
      if (dataset.replace !== undefined && source.value === text) replaceAll(saved);
      stored = dataset.unsaved !== undefined ? null : dataset.replace !== undefined ? saved : text;
      if (source.value !== stored && stored !== null) typed();
      if (automatic) return;
      stale = true;
      showPreview();
      document.querySelector("#p-notice [tabindex='-1']")?.focus();
    } catch (error) {
      const what = attaching ? "The file was not added." : "Your text was not saved.";
      fail(`${what} ${error.message} Your text is still here: try again.`);
      status.textContent = "Not saved";
      if (automatic) setTimeout(autosave, 10_000);
    }
  });
}

// Runs soon after typing stops, and every so often while it goes on.
function whenIdle(work, pause, longest) {
  let timer, since;
  return () => {
    clearTimeout(timer);
    since ??= Date.now();
    const run = () => ((since = undefined), work());
    timer = setTimeout(run, Math.min(pause, since + longest - Date.now()));
  };
}
const autosave = whenIdle(() => send({ action: "autosave" }), 800, 5000);
const previewSoon = whenIdle(showPreview, 250, 2000);
function typed() {
  autosave();
  previewSoon();
}

source.addEventListener("input", typed);
if (source.value !== source.defaultValue) typed();
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  send({ [name]: value });
});
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  send({ action: "save" });
});
addEventListener("beforeunload", (event) => {
  if (source.value === stored) return;
  event.preventDefault();
  send({ action: "autosave" });
});

// Preview

// Blocks whose HTML is the same stay as they are, so that a playground keeps its run.
const served = new WeakMap();
const signature = (node) => (node.outerHTML ?? node.data).replace(/"csrfmiddlewaretoken" value="\w+"/g, "");
function updateBody(fresh) {
  const body = preview.querySelector(".prose");
  const [old, next] = [[...body.childNodes], [...fresh.childNodes]];
  for (const node of next) served.set(node, signature(node));
  const kept = Map.groupBy(old, (node) => served.get(node));
  const nodes = next.map((node) => kept.get(served.get(node))?.shift() ?? node);
  for (const node of [...kept.values()].flat()) node.remove();
  const added = nodes.filter((node, index) => node === next[index] && node.nodeType === Node.ELEMENT_NODE);
  let place = body.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else body.insertBefore(node, place);
  }
  for (const node of added) htmx.process(node);
  htmx.trigger(body, "htmx:afterSettle");
  return added[0];
}
for (const node of preview.querySelector(".prose").childNodes) served.set(node, signature(node));

let previewing = Promise.resolve();
let previewed = source.defaultValue;
let stale = false;
async function loadPreview(fields) {
  const reply = await post(form.dataset.preview, fields);
  for (const part of reply.querySelectorAll("#p-title, #p-checks")) fill(part);
  // Halfway through typing a block there may be nothing to show. The last picture then stays.
  const body = reply.querySelector(".prose");
  if (body.hasChildNodes() || !document.querySelector("#p-checks .bad")) return updateBody(body);
}
function showPreview() {
  const load = async () => {
    const text = source.value;
    if (text === previewed && !stale) return;
    stale = false;
    const first = await loadPreview([]);
    if (first && text !== previewed) follow(first);
    previewed = text;
  };
  // Autosave meets the same failure, and reports it.
  previewing = previewing.then(load).catch(() => {});
}
function follow(node) {
  const [pane, { top, bottom }] = [preview.getBoundingClientRect(), node.getBoundingClientRect()];
  if (bottom < pane.top || top > pane.bottom - 40) preview.scrollBy(0, top - pane.top - pane.height / 3);
}
source.addEventListener("scroll", () => {
  const share = source.scrollTop / (source.scrollHeight - source.clientHeight || 1);
  preview.scrollTop = share * (preview.scrollHeight - preview.clientHeight);
});
// The preview's quiz is graded against the text that it shows.
preview.addEventListener("submit", async (event) => {
  if (event.target.id !== "p-quiz") return;
  event.preventDefault();
  try {
    await loadPreview([...new FormData(event.target, event.submitter), ["source", previewed]]);
    document.getElementById("p-quiz-status").focus();
  } catch (error) {
    fail(`The quiz was not graded. ${error.message}`);
  }
});

// Buttons

addEventListener("click", (event) => {
  const { snippet, select, line, pick } = event.target.closest("[data-snippet], [data-line], [data-pick]")?.dataset ?? {};
  if (snippet) insert(snippet, { select });
  if (pick) form.elements[pick].click();
  if (line) {
    event.preventDefault();
    goToLine(Number(line));
  }
});

// Files

function attach(files, field) {
  report.replaceChildren();
  for (const file of files) send({ action: "attach", [field ?? (file.type.startsWith("image/") ? "image" : "bank")]: file });
}
form.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  attach([...target.files], target.name);
  target.value = "";
});
source.addEventListener("paste", (event) => {
  // Word processors put a picture of the copied text beside the text itself.
  const { files, types } = event.clipboardData;
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attach([...files]);
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  attach([...event.dataTransfer.files]);
});

if (!source.selectionEnd && !source.scrollTop) source.setSelectionRange(source.textLength, source.textLength);
if (location.hash.startsWith("#line-")) goToLine(Number(location.hash.slice(6)));
