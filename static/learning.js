// The lesson page: answers saved as they are given, the exam's clock and map, and wayfinding.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const quiz = () => $("#p-quiz[data-save]");
const isAnswered = (question) =>
  $$("[name^=q]:not([type=hidden])", question).some((input) => (input.type === "text" ? input.value.trim() : input.checked));

// Saving. One request at a time, so that an older answer never lands on a newer one.

const unsaved = new Map(); // an input's name, and the event that changed it last
let saving = Promise.resolve();
let offline = false;
let timer;
const tab = Math.random().toString(36).slice(2);
let saves = 0;

// The server takes a missing value to mean "emptied" only for what the form names like this.
const naming = (name) => [name.startsWith("flag") ? "flags" : "questions", name.match(/\d+/)[0]];
addEventListener("formdata", ({ target, formData }) => {
  if (target === quiz()) for (const name of unsaved.keys()) formData.append(...naming(name));
});

function say(text, failed = false) {
  const lines = $$("[data-saving]");
  for (const line of lines) {
    line.ariaLive = failed && line === lines[0] ? "assertive" : "off";
    line.classList.toggle("bad", failed);
    if (line.textContent !== text) line.textContent = text;
  }
}

async function send() {
  const form = quiz();
  if (!form || !unsaved.size) return;
  // Only what changed here, since another device may have saved the rest.
  const sent = new Map(unsaved);
  const wanted = [...sent.keys(), "ticket", "csrfmiddlewaretoken"];
  const fields = [...new FormData(form)].filter(([name]) => wanted.includes(name));
  const body = new URLSearchParams([...fields, ...[...sent.keys()].map(naming)]);
  body.set("sequence", `${tab}:${String(++saves).padStart(8, "0")}`);
  const request = { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(15000) };
  const response = await fetch(form.dataset.save, request).catch(() => null);
  const refused = response?.status >= 400 && response.status < 500 && response.headers.get("Content-Type")?.startsWith("text/plain");
  offline = !refused && response?.status !== 204;
  if (refused) return showRefusal(response);
  if (offline) {
    timer = setTimeout(save, 2000);
    return say("Not saved yet: no connection. Trying again.", true);
  }
  for (const [name, change] of sent) if (unsaved.get(name) === change) unsaved.delete(name);
  const open = $$(".question").filter((question) => !isAnswered(question)).length;
  if (!unsaved.size) say(`Saved.${open ? ` ${open} unanswered.` : ""}`);
}

async function showRefusal(response) {
  say(await response.text().catch(() => "Not saved."), true);
  if (response.status !== 401) return;
  const href = `/accounts/login/?next=${encodeURIComponent(location.pathname)}`;
  for (const line of $$("[data-saving]")) line.append(" ", element("a", { href, textContent: "Carry on" }));
}

function save() {
  clearTimeout(timer);
  return (saving = saving.then(send));
}

addEventListener("input", (event) => {
  const question = event.target.closest(".question");
  if (!question || !event.target.name || !quiz()) return;
  unsaved.set(event.target.name, event);
  markOnMap(question);
  if (!offline) say("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, event.target.type === "text" ? 400 : 0);
});
for (const name of ["online", "pagehide"]) addEventListener(name, save);
addEventListener("beforeunload", (event) => offline && unsaved.size && event.preventDefault());

// A visitor's first save makes their session, so the next request waits for it.
addEventListener("htmx:confirm", async (event) => {
  if (!event.target.matches("#p-quiz, #p-completion")) return;
  event.preventDefault();
  await save();
  event.detail.issueRequest(true);
});

// Enter in a question moves on: it must not hand in a quiz that is half done.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".question input")) return;
  event.preventDefault();
  const stops = $$(".question, #p-submit");
  const next = stops[stops.indexOf(event.target.closest(".question")) + 1];
  (next?.querySelector("input") ?? next)?.focus();
});

// After "Submit" the focus goes to the result, and after "Try again" to the first question.
addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.elt.id !== "p-quiz" || !detail.successful) return;
  unsaved.clear();
  offline = false;
  const next = $("#p-quiz-status").textContent.trim() ? $("#p-quiz-status") : $(".question input");
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
});

// Exams. The server keeps the clock, and this only shows it.

function markOnMap(question) {
  const link = $(`.map a[href="#${question.id}"]`);
  if (!link) return;
  link.classList.toggle("answered", isAnswered(question));
  link.classList.toggle("flagged", question.querySelector(".flag input").checked);
  link.querySelector("span").textContent = ` ${link.className}`;
}

function countDown(clock) {
  const end = Date.now() + clock.dataset.seconds * 1000;
  const ticking = setInterval(tick, 250);
  function tick() {
    const seconds = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
    if (text === clock.textContent) return;
    clock.textContent = text;
    clock.classList.toggle("bad", seconds <= 60);
    if (seconds === 300 || seconds === 60) $("#p-clock-warning").textContent = text;
    if (seconds > 0) return;
    clearInterval(ticking);
    navigator.onLine ? showResult() : addEventListener("online", showResult);
  }
  tick();
}

async function showResult() {
  await save(); // in time after all, if an instructor has added some
  unsaved.clear();
  // A reload would keep the scroll position, and a new fragment alone loads nothing.
  location.replace(`?ended=${Date.now()}#p-quiz-status`);
}

// An exam is sent as a plain form, so without a connection the page and its answers would be gone.
async function holdWhileOffline(event) {
  if (!offline && navigator.onLine) return;
  event.preventDefault();
  await save();
  if (!offline && navigator.onLine) return quiz().submit();
  $("#p-quiz .notice")?.remove();
  const textContent = "Not submitted: no connection. Your answers are still here. Try again.";
  quiz().append(element("p", { className: "notice error", role: "alert", textContent }));
}

const clock = $("[role=timer]");
if (clock) {
  countDown(clock);
  $(".map").addEventListener("click", ({ target }) => target.closest("a") && ($(".clock details").open = false));
  $("#p-quiz [name=save]")?.remove();
  quiz()?.addEventListener("submit", holdWhileOffline);
}
if ($("#p-quiz[data-unsaved]")) {
  for (const question of $$(".question").filter(isAnswered)) unsaved.set(`q${question.dataset.position}`, null);
  if (clock) save();
}

// Wayfinding

const sidebar = $(".sidebar");
sidebar.scrollTop = $(".sidebar [aria-current]").offsetTop - sidebar.clientHeight * 0.7;

const contents = $$(".contents a").map((link) => [link, document.getElementById(link.getAttribute("href").slice(1))]);
addEventListener("scroll", () => {
  const current = contents.findLast(([, heading]) => heading?.getBoundingClientRect().top < 140);
  for (const pair of contents) pair[0].ariaCurrent = pair === current ? "location" : null;
}, { passive: true });
