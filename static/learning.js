// The lesson page: answers saved as they are given, the exam's clock and map, and wayfinding.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const quiz = () => $("#p-quiz[data-save]");
const isAnswered = (question) =>
  $$("[name^=q]:not([type=hidden])", question).some((input) => (input.type === "text" ? input.value.trim() : input.checked));

// Saving. One request at a time, so that an older answer never lands on a newer one.

const unsaved = new Set();
let saving = Promise.resolve();
let timer;

function say(text, failed = false) {
  for (const line of $$("[data-saving]")) {
    line.textContent = text;
    line.classList.toggle("bad", failed);
  }
}

async function send() {
  const form = quiz();
  if (!form || !unsaved.size) return;
  const positions = [...unsaved];
  const body = new URLSearchParams(new FormData(form));
  body.delete("questions");
  for (const position of positions) body.append("questions", position);
  body.set("csrfmiddlewaretoken", document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "");
  unsaved.clear();
  const request = { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(15000) };
  const response = await fetch(form.dataset.save, request).catch(() => null);
  if (response?.ok) {
    const open = $$(".question").filter((question) => !isAnswered(question)).length;
    return say(`Saved.${open ? ` ${open} unanswered.` : ""}`);
  }
  for (const position of positions) unsaved.add(position);
  if ([400, 401, 409].includes(response?.status)) return say(await response.text(), true);
  say("Not saved yet: no connection. Trying again.", true);
  timer = setTimeout(save, 2000);
}

function save() {
  clearTimeout(timer);
  return (saving = saving.then(send));
}

addEventListener("input", ({ target }) => {
  const question = target.closest(".question");
  if (!question || !quiz()) return;
  unsaved.add(question.dataset.position);
  markOnMap(question);
  clearTimeout(timer);
  timer = setTimeout(save, target.type === "text" ? 400 : 0);
});
addEventListener("online", save);
addEventListener("pagehide", save);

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
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
    clock.classList.toggle("bad", seconds <= 60);
    if (seconds === 300 || seconds === 60) $("#p-clock-warning").textContent = clock.textContent;
    if (seconds > 0) return;
    clearInterval(ticking);
    location.hash = "p-quiz-status";
    location.reload();
  }
  tick();
  $(".map").addEventListener("click", ({ target }) => target.closest("a") && ($(".clock details").open = false));
  $("#p-quiz [name=save]").remove();
}

if ($("[role=timer]")) countDown($("[role=timer]"));
if ($("#p-quiz[data-unsaved]")) {
  for (const question of $$(".question").filter(isAnswered)) unsaved.add(question.dataset.position);
  if ($("[role=timer]")) save();
}

// Wayfinding

const sidebar = $(".sidebar");
sidebar.scrollTop = $(".sidebar [aria-current]").offsetTop - sidebar.clientHeight * 0.7;

const contents = $$(".contents a").map((link) => [link, document.getElementById(link.getAttribute("href").slice(1))]);
addEventListener("scroll", () => {
  const current = contents.findLast(([, heading]) => heading?.getBoundingClientRect().top < 140);
  for (const pair of contents) pair[0].ariaCurrent = pair === current ? "location" : null;
}, { passive: true });
