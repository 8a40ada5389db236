// A lesson's quiz: each answer is saved as it is given, and kept in the browser until it has been.
// learning/quiz_form.py explains the "-seen" fields, by which the newest answer wins.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const quiz = () => $("#p-quiz[data-attempt]");
const words = () => $(".quiz-end").dataset;
const address = (name) => `${quiz().getAttribute("action")}${name}/`;
const isBox = (control) => ["radio", "checkbox"].includes(control.type);
const controlsNamed = (name) => $$(`.question [name="${name}"]`);
const timeOf = (seen) => (seen ? JSON.parse(seen)[0] : 0);
const seenOf = (name) => quiz().elements[`${name}-seen`]?.value;

const unsaved = new Map(); // a field's name, and its "-seen"
let serverAhead = 0;
let saving = Promise.resolve();
let offline = false;
let timer;

// The page

function setSeen(name, seen) {
  const hidden = quiz().elements[`${name}-seen`] ?? quiz().appendChild(element("input", { type: "hidden", name: `${name}-seen` }));
  hidden.value = seen;
}

function showIfNewer(name, seen) {
  if (timeOf(seen) <= timeOf(seenOf(name)) || !controlsNamed(name).length) return false;
  const [, values] = JSON.parse(seen);
  for (const [index, control] of controlsNamed(name).entries()) {
    if (isBox(control)) control.checked = values.includes(control.value);
    else control.value = values[index] ?? "";
  }
  setSeen(name, seen);
  return true;
}

function markQuestions() {
  for (const question of $$(".question")) {
    const controls = $$("[name^=q]", question);
    const places = $$("[data-distinct]", question);
    for (const place of places) place.ariaInvalid = Boolean(place.value) && places.some((other) => other !== place && other.value === place.value);
    const filled = controls.some(isBox) ? controls.some((box) => box.checked) : controls.every((control) => control.value.trim());
    question.toggleAttribute("data-answered", filled && !question.querySelector("[aria-invalid=true]"));
  }
  dispatchEvent(new Event("quiz:changed"));
}

function say(text, failed = false) {
  const lines = $$("[data-saving]");
  for (const line of lines) {
    line.ariaLive = failed && line === lines[0] ? "assertive" : "off";
    line.classList.toggle("bad", failed);
    if (line.textContent !== text) line.textContent = text;
  }
}

// The browser's copy. Its keys name the user and the attempt. It may be full or switched off.

const keyOf = (name) => `answer:${quiz().dataset.attempt}:${name}`;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The answers are still on the page.
  }
}

function forget(key, seen) {
  withStorage((storage) => timeOf(storage.getItem(key)) <= timeOf(seen) && storage.removeItem(key));
}

function restore(storage) {
  const month = 30 * 24 * 3600 * 1000;
  for (const [key, seen] of Object.entries(storage).filter(([key]) => key.startsWith("answer:"))) {
    const name = key.split(":").at(-1);
    if (key === keyOf(name) && showIfNewer(name, seen)) unsaved.set(name, seen);
    else if (key === keyOf(name) || timeOf(seen) < Date.now() - month) storage.removeItem(key);
  }
}

// Saving

async function send() {
  if (!quiz() || !unsaved.size) return;
  const sent = [...unsaved].map(([name, seen]) => ({ name, seen, key: keyOf(name) }));
  const wanted = ["ticket", "csrfmiddlewaretoken", ...sent.flatMap(({ name }) => [name, `${name}-seen`, `how-${name}`])];
  const body = new URLSearchParams([...new FormData(quiz())].filter(([name]) => wanted.includes(name)));
  const request = { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(15000) };
  const response = await fetch(address("save"), request).catch(() => null);
  const refused = response?.status >= 400 && response.status < 500 && response.headers.get("Content-Type")?.startsWith("text/plain");
  if (response?.status === 204) {
    for (const { name, seen, key } of sent) {
      if (unsaved.get(name) === seen) unsaved.delete(name);
      forget(key, seen);
    }
  }
  offline = unsaved.size > 0 && !refused && response?.status !== 204;
  if (refused && unsaved.size) return showRefusal(response);
  if (offline) {
    clearTimeout(timer);
    timer = setTimeout(save, 2000);
    return say(words().offline, true);
  }
  const open = $$(".question:not([data-answered])").length;
  if (!unsaved.size) say(open ? `${words().saved} ${words().unanswered.replace("{}", open)}` : words().saved);
}

async function showRefusal(response) {
  say(await response.text().catch(() => words().notSaved), true);
  if (response.status !== 401) return;
  const href = `/accounts/login/?next=${encodeURIComponent(location.pathname)}`;
  for (const line of $$("[data-saving]")) line.append(" ", element("a", { href, textContent: words().carryOn }));
}

// A visitor's first save makes their session, so the next request gives it a moment.
const afterSaving = () => Promise.race([saving, new Promise((resolve) => setTimeout(resolve, 500))]);

function save() {
  clearTimeout(timer);
  saving = afterSaving().then(send);
}

addEventListener("input", ({ target }) => {
  if (!target.closest(".question") || !target.name || !quiz()) return;
  const at = Math.max(Date.now() + serverAhead, timeOf(seenOf(target.name)) + 1);
  const seen = JSON.stringify([at, new FormData(quiz()).getAll(target.name)]);
  setSeen(target.name, seen);
  unsaved.set(target.name, seen);
  withStorage((storage) => storage.setItem(keyOf(target.name), seen));
  markQuestions();
  $("#p-confirm")?.remove();
  if (!offline) say(words().savingNow);
  clearTimeout(timer);
  timer = setTimeout(save, target.type === "text" ? 400 : 0);
});
addEventListener("online", save);
addEventListener("pagehide", send);
addEventListener("beforeunload", (event) => offline && unsaved.size && event.preventDefault());

addEventListener("htmx:confirm", async (event) => {
  if (!event.target.matches("#p-quiz, #p-completion") || !quiz()?.dataset.attempt.startsWith("visitor")) return;
  event.preventDefault();
  save();
  await afterSaving();
  event.detail.issueRequest(true);
});

// What has changed elsewhere: answers on another device, and the time allowed.

async function catchUp() {
  if (!quiz()) return;
  const [form, query] = [quiz(), new URLSearchParams({ ticket: quiz().elements.ticket.value })];
  const response = await fetch(`${address("state")}?${query}`, { signal: AbortSignal.timeout(10000) }).catch(() => null);
  const state = await response?.json().catch(() => null);
  if (form !== quiz()) return;
  for (const [name, seen] of Object.entries(state?.seen ?? {})) if (showIfNewer(name, seen)) unsaved.delete(name);
  if (state?.open && unsaved.size) save(); // refused, perhaps, until they signed in again elsewhere
  markQuestions();
  dispatchEvent(new CustomEvent("quiz:state", { detail: { ...state, reached: response?.status < 500 } }));
}
addEventListener("quiz:ask", catchUp);
addEventListener("quiz:over", () => unsaved.clear());
addEventListener("visibilitychange", () => (document.hidden ? send() : catchUp()));

// Enter in a question moves on: it must not hand in a quiz that is half done.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".question input")) return;
  event.preventDefault();
  const blanks = $$("input[type=text]", event.target.closest(".question"));
  const stops = $$(".question, #p-submit");
  const next = stops[stops.indexOf(event.target.closest(".question")) + 1];
  const nextBlank = event.target.type === "text" && blanks[blanks.indexOf(event.target) + 1];
  (nextBlank || next?.querySelector("input, select") || next)?.focus();
});

// After "Submit" the focus goes to the result, and after "Try again" to the first question.
addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.elt.id !== "p-quiz" || !detail.successful) return;
  unsaved.clear();
  offline = false;
  if (detail.xhr.getResponseHeader("HX-Redirect")) return;
  setUp();
  const next = $("#p-quiz-status").textContent.trim() ? $("#p-quiz-status") : $(".question :is(input, select)");
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
});

function setUp() {
  if (!quiz()) return;
  serverAhead = quiz().dataset.now - Date.now();
  $("#p-quiz [name=save]").remove();
  if ("unsaved" in quiz().dataset) {
    for (const { name, value } of $$("[name$=-seen]", quiz())) unsaved.set(name.replace("-seen", ""), value);
  }
  withStorage(restore);
  markQuestions();
  save();
}

// These belong to the quiz's form only for a browser without scripts.
for (const name of ["form", "formaction"]) $("#p-mark")?.removeAttribute(name);
$("#p-completion [name=signed_in][form]")?.remove();
setUp();
