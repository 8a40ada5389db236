// The lesson editor: autosave, live preview, and saving that never leaves the page.
// Without this file the same form posts and comes back.

import { forget, keep, takeOver } from "./editor-shelf.js";
import { goToLine, insert, replaceAll } from "./editor-text.js";

const form = document.getElementById("p-editor");
const { source, base, stamp } = form.elements;
const status = document.getElementById("p-saved");
const failure = document.getElementById("p-failure");
const report = document.getElementById("p-report");
const preview = document.getElementById("p-preview");

// The newest text that the server is known to hold.
let stored = source.dataset.unsaved === undefined ? source.defaultValue : null;
// The text and base of a write that got no reply, which the server may or may not have.
let unanswered = null;

function shelve() {
  if (source.value === stored && !unanswered) forget();
  else keep({ source: source.value, base: base.value, stamp: stamp.value, unanswered });
}

// Requests

// After any other error, the request may still have been carried out.
class Refusal extends Error {}

async function post(url, fields) {
  const body = new FormData(form);
  for (const name of ["image", "bank", ...fields.map(([name]) => name)]) body.delete(name);
  for (const [name, value] of fields) body.append(name, value);
  // Signing in again in another tab changes the token under this page.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token) body.set("csrfmiddlewaretoken", token);
  const options = { method: "POST", body, headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(60_000) };
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server could not be reached. Try again.");
  });
  if (response.redirected || response.headers.has("HX-Redirect")) {
    throw new Refusal("You are signed out. Sign in again in another tab, and try again.");
  }
  if ([403, 404].includes(response.status)) {
    throw new Refusal("You are no longer an author of this course, or it has been deleted.");
  }
  if (!response.ok) throw new (response.status < 500 ? Refusal : Error)(`The server answered with error ${response.status}. Try again.`);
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

// `sent` is a text and the revision that it began from.
async function write(fields, sent) {
  const earlier = unanswered;
  unanswered = sent;
  shelve();
  const reply = await post(location.pathname, Object.entries({ ...fields, ...sent })).catch((error) => {
    if (error instanceof Refusal) unanswered = earlier;
    throw error;
  });
  unanswered = null;
  stamp.value = reply.querySelector("[name=stamp]").value;
  // An undo may have gone back to an older base meanwhile.
  if (base.value === sent.base) base.value = reply.querySelector("[name=base]").value;
  return reply;
}

async function act(fields) {
  const { action } = fields;
  if (unanswered) {
    // Sending it again does no harm, and the reply says where this tab stands.
    await write({ action: "autosave" }, unanswered);
    stored = null;
  }
  const sent = { source: source.value, base: base.value };
  if (action === "autosave" && sent.source === stored) return;
  // These two answer with a new text, which must not race with typing.
  const rebasing = ["combine", "discard"].includes(action);
  source.readOnly = rebasing;
  const reply = await write(fields, sent).finally(() => (source.readOnly = false));
  failure.hidden = true;
  for (const part of reply.querySelectorAll("#p-heading, #p-tabs, #p-saved, #p-notice")) fill(part);
  // The lesson may have moved, and a reload must not open the one that took its address.
  const { pathname } = document.querySelector("#p-tabs [aria-current]");
  if (pathname !== location.pathname) history.replaceState(history.state, "", pathname);
  if (action !== "autosave" && action !== "attach") report.replaceChildren();
  report.append(...reply.getElementById("p-report").children);
  const { value, dataset } = reply.querySelector("textarea");
  if (dataset.insert !== undefined) return insert(value);
  const text = dataset.replace !== undefined ? value : sent.source;
  if (text !== sent.source) {
    if (source.value === sent.source) replaceAll(text);
    else if (rebasing) base.value = sent.base;
  }
  if (rebasing) rebases.push({ historyUndo: sent, historyRedo: { source: text, base: base.value } });
  if (dataset.unsaved !== undefined) stored = null;
  else stored = action === "combine" ? sent.source : text;
  if (source.value !== stored && stored !== null) typed();
  if (action === "autosave") return;
  stale = true;
  showPreview();
  document.querySelector("#p-notice [tabindex='-1']")?.focus();
}

// One write at a time, since each carries the revision that the last one made.
let queue = Promise.resolve();
let retry;
function send(fields) {
  const failed = (error) => {
    const what = fields.action === "attach" ? "The file was not added." : "Your text was not saved.";
    fail(`${what} ${error.message} Your text is still here.`);
    status.textContent = "Not saved";
    clearTimeout(retry);
    if (fields.action === "autosave") retry = setTimeout(autosave, 10_000);
  };
  queue = queue.then(() => act(fields)).catch(failed).then(shelve);
}

// "Combine both" and "Discard mine" change the text and its base together, so Ctrl-Z must too.
// Otherwise the old text would pass for one that has the co-author's changes.
const rebases = [];
source.addEventListener("input", ({ inputType }) => {
  const step = rebases.map((rebase) => rebase[inputType]).find((state) => state?.source === source.value);
  if (!step) return;
  base.value = step.base;
  stored = null;
  report.replaceChildren();
});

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
  shelve();
  autosave();
  previewSoon();
}

source.addEventListener("input", typed);
addEventListener("online", autosave);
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

// Start

const kept = source.value === source.defaultValue && takeOver();
if (kept && kept.source !== source.value) {
  [source.value, base.value, stamp.value, unanswered] = [kept.source, kept.base, kept.stamp, kept.unanswered];
  document.getElementById("p-notice").replaceChildren();
  report.append(document.getElementById("p-recovered").content);
}
if (source.value !== source.defaultValue) typed();
if (!source.selectionEnd && !source.scrollTop) source.setSelectionRange(source.textLength, source.textLength);
if (location.hash.startsWith("#line-")) goToLine(Number(location.hash.slice(6)));
