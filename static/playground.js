// Every playground on the page: runs that go on by themselves, and a history kept in this browser.

const MAX_RUNS = 20;
const HX = { "HX-Request": "true" };
const blockOf = (element) => element.closest?.(".pg");
const fieldsOf = (block) => block.querySelector(".pg-fields");
const isRaw = (block) => Boolean(block.querySelector("[name=raw_body]"));
const notice = (textContent) => Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent });

// What a block remembers: its starting fields, those from before raw mode, and typed arguments.
const memories = new WeakMap();
function memory(block) {
  if (!memories.has(block)) memories.set(block, { start: fieldsOf(block).innerHTML, typed: {} });
  return memories.get(block);
}

// Runs that wait

const turns = new WeakMap();
function stop(form) {
  turns.get(form)?.abort();
  form.classList.remove("pg-running");
}

function schedule(form) {
  if (!form?.dataset.delay) return;
  const timer = setTimeout(() => form.isConnected && resume(form), Number(form.dataset.delay));
  turns.set(form, { abort: () => clearTimeout(timer) });
  form.classList.add("pg-running");
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const parts = (rest + chunk.value).split("\n");
    rest = parts.pop();
    yield* parts.map((line) => JSON.parse(line));
  }
}

// Make a run's next move. Resolves to the reply that an app is waiting for, if any.
async function resume(form, extra = {}) {
  const run = form.closest(".pg-run");
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(extra)]);
  const turn = new AbortController();
  if (form.dataset.next !== "app") turns.get(form)?.abort();
  turns.set(form, turn);
  if (form.dataset.delay) form.classList.add("pg-running");
  form.querySelector(".notice")?.remove();
  let problem = "The site could not be reached. Try again.";
  try {
    const response = await fetch(form.action, { method: "POST", headers: HX, body, signal: turn.signal });
    if (response.status === 410) problem = await response.text();
    else if (!response.ok) problem = `The site answered with error ${response.status}. Try again.`;
    else {
      for await (const update of lines(response)) {
        [...run.querySelectorAll(".pg-rows")].at(-1).insertAdjacentHTML("beforeend", update.rows);
        if ("next" in update) return settle(run, form, update);
      }
    }
  } catch (error) {
    if (error.name === "AbortError") return;
  }
  stop(form);
  form.append(notice(problem));
}

function settle(run, form, update) {
  const block = blockOf(run);
  if (!block) return;
  if (update.verdict) run.querySelector("summary").innerHTML = update.verdict;
  run.querySelector(".pg-why").innerHTML = update.why;
  const lab = block.querySelector(".pg-lab");
  if (lab && update.lab) lab.innerHTML = update.lab;
  if (update.solved) htmx.trigger(document.body, "progress");
  const template = Object.assign(document.createElement("template"), { innerHTML: update.next });
  let next = template.content.querySelector("form");
  if (next?.dataset.next === form.dataset.next && next.dataset.next !== "input") {
    // The same buttons stay in place, so that one can be reached while a task is polled.
    for (const input of next.querySelectorAll("[type=hidden]")) form.elements[input.name].value = input.value;
    Object.assign(form.dataset, next.dataset);
    next = form;
  } else {
    if (form.contains(document.activeElement)) run.querySelector("summary").focus({ preventScroll: true });
    form.replaceWith(template.content);
  }
  schedule(next);
  if (update.app) {
    run.querySelector(".pg-next").insertAdjacentHTML("beforebegin", update.app);
    if (run.open) openApp(run);
  }
  revealQuestion(run);
  if (!run.previousElementSibling) announce(block, run);
  saveRuns(block);
  return update.reply;
}

// Go to a form that the server sent, unless the learner has gone on typing or reading.
function revealQuestion(run) {
  const question = run.querySelector(".pg-ask");
  const { top, bottom } = run.getBoundingClientRect();
  if (!question || !run.open || top > innerHeight || bottom < 0) return;
  const focused = document.activeElement;
  if (blockOf(focused) === blockOf(run) && focused.matches(".primary, .pg-run > summary")) question.focus({ preventScroll: true });
  question.form.scrollIntoView({ block: "nearest" });
}

function announce(block, run) {
  const parts = run.querySelectorAll(".pg-verdict, .pg-why > p, .pg-unmet > p, legend");
  const news = [...parts].map((part) => part.textContent).join(" ");
  const live = block.querySelector(".pg-live");
  if (live.textContent !== news) live.textContent = news;
}

async function openApp(run) {
  const app = run.querySelector(".pg-app");
  const { host } = await import(app.dataset.host);
  host(app, (message) => resume(run.querySelector(".pg-next form"), { message: JSON.stringify(message) }));
}

function closeApps(root) {
  for (const frame of root.querySelectorAll(".pg-app iframe")) frame.dispatchEvent(new Event("teardown"));
}

// History

const inputsOf = (block) => [...fieldsOf(block).querySelectorAll("[name]")];
const linkOf = (block) => (block.dataset.history === "workbench" ? location.search : "");
const shelfOf = (block) => `playground:${block.dataset.person}:`;
const keyOf = (block, part) => `${shelfOf(block)}${block.dataset.history}:${part}`;

// Storage may be full or switched off, and a preview has no history.
function write(block, part, value) {
  try {
    if (block.dataset.history) localStorage.setItem(keyOf(block, part), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
function read(block, part) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(block, part)));
  } catch {
    return null;
  }
}
function stored() {
  try {
    return Object.entries(localStorage).filter(([key]) => key.startsWith("playground:"));
  } catch {
    return [];
  }
}

// Checkboxes are told apart by value, and other fields of one name by their order.
function keyed(block) {
  const seen = {};
  return inputsOf(block).map((input) => {
    const isBox = input.type === "checkbox";
    const which = isBox ? input.value : (seen[input.name] = (seen[input.name] ?? 0) + 1);
    return [`${input.name} ${which}`, input, isBox ? "checked" : "value"];
  });
}

function saveFields(block) {
  const values = Object.fromEntries(keyed(block).map(([key, input, property]) => [key, input[property]]));
  write(block, "fields", { link: linkOf(block), raw: isRaw(block), values, typed: memory(block).typed });
}

// Runs are stored as [time, HTML], newest first, along with those that other tabs have added.
function saveRuns(block) {
  const shown = [...block.querySelectorAll(".pg-run")].map((run) => [run.dataset.time, run.outerHTML.replace(/<iframe .*?<\/iframe>/, "")]);
  const runs = [...new Map([...(read(block, "runs") ?? []), ...shown])].sort(([a], [b]) => b - a).slice(0, MAX_RUNS);
  while (!write(block, "runs", runs) && (dropStalest(block) || runs.pop()));
}

// Make room at the cost of the playground that was used longest ago. Its text begins with that time.
function dropStalest(block) {
  const others = stored().filter(([key]) => key.endsWith(":runs") && key !== keyOf(block, "runs"));
  const [key] = others.sort(([, a], [, b]) => (a < b ? -1 : 1))[0] ?? [];
  if (key) localStorage.removeItem(key);
  return key;
}

async function restore(block) {
  const state = memory(block);
  for (const [key] of stored()) if (!key.startsWith(shelfOf(block))) localStorage.removeItem(key);
  if (!block.dataset.history) return;
  block.querySelector(".pg-runs").innerHTML = (read(block, "runs") ?? []).map(([, html]) => html).join("");
  for (const form of block.querySelectorAll(".pg-running")) stop(form);
  const isNewVisit = performance.getEntriesByType("navigation")[0].type === "navigate";
  foldRuns(block, isNewVisit ? 0 : 1);
  // Following a link shows the link's set-up. Reloading it shows what was typed since.
  if (isNewVisit && linkOf(block)) return saveFields(block);
  const saved = read(block, "fields");
  if (saved?.link !== linkOf(block)) return;
  state.typed = saved.typed;
  if (saved.raw && !isRaw(block)) await showRaw(block, `/playground/?setup=${encodeURIComponent('{"raw": true}')}`);
  for (const [key, input, property] of keyed(block)) {
    if (!(key in saved.values) || input[property] === saved.values[key]) continue;
    input[property] = saved.values[key];
    // A change that is folded away would decide the next run unseen.
    input.closest(".pg-more")?.setAttribute("open", "");
  }
  block.querySelector("[name=request]")?.setAttribute("data-was", saved.values["request 1"]);
}

function foldRuns(block, open) {
  for (const [index, run] of block.querySelectorAll(".pg-run").entries()) {
    if (index < open) continue;
    run.open = false;
    closeApps(run);
    if (index >= MAX_RUNS) run.remove();
  }
}

// Fields

function keepGuided(block) {
  if (isRaw(block)) return;
  memory(block).guided = [...fieldsOf(block).childNodes];
  block.querySelector("[data-pg=unraw]").hidden = false;
}

async function showRaw(block, address) {
  const response = await fetch(address, { headers: HX }).catch(() => null);
  if (!response?.ok) return block.querySelector(".pg-error").replaceChildren(notice("The raw request could not be loaded. Try again."));
  keepGuided(block);
  fieldsOf(block).innerHTML = await response.text();
  return true;
}

function fieldsReplaced(block) {
  block.querySelector(".pg-error").replaceChildren();
  if (!isRaw(block)) block.querySelector("[data-pg=unraw]").hidden = true;
  inputsOf(block)[0].focus();
  saveFields(block);
}

// Each request keeps the arguments that were typed for it.
function switchArguments(block, select) {
  const { typed } = memory(block);
  const field = block.querySelector("[name=arguments]");
  const was = select.dataset.was ?? select.querySelector("[selected]").value;
  typed[was] = field.value;
  if (select.value) {
    field.value = typed[select.value] ?? select.selectedOptions[0].dataset.arguments ?? "";
  } else if (was) {
    // "Something else" starts as a copy of the last choice.
    const [method, name = ""] = was.split(" ");
    block.querySelector("[name=method]").value = method;
    block.querySelector("[name=name]").value = name;
  }
  select.dataset.was = select.value;
}

const actions = {
  reset(block) {
    fieldsOf(block).innerHTML = memory(block).start;
    fieldsReplaced(block);
  },
  unraw(block) {
    fieldsOf(block).replaceChildren(...memory(block).guided);
    fieldsReplaced(block);
  },
  app: (block, button) => openApp(button.closest(".pg-run")),
  close: (block, button) => closeApps(button.parentElement),
  async edit(block, link) {
    if (await showRaw(block, link.href)) fieldsReplaced(block);
  },
  async code(block, link) {
    const shown = link.parentElement.nextElementSibling;
    shown?.remove();
    link.textContent = "Show the code";
    if (shown?.matches(".pg-code")) return;
    const response = await fetch(link.href, { headers: HX }).catch(() => null);
    const html = response?.ok && (await response.text());
    link.parentElement.nextElementSibling?.remove();
    if (!html) return link.parentElement.after(notice("The code could not be loaded. Try again."));
    link.parentElement.insertAdjacentHTML("afterend", html);
    link.textContent = "Hide the code";
  },
  clear(block) {
    for (const form of block.querySelectorAll(".pg-next form")) stop(form);
    closeApps(block);
    block.querySelector(".pg-runs").replaceChildren();
    block.querySelector(".pg-actions .primary").focus();
    write(block, "runs", []);
  },
  expand(block, button) {
    const open = button.textContent.startsWith("Open");
    for (const message of button.closest(".pg-run").querySelectorAll(".pg-rows > li > details")) message.open = open;
    button.textContent = `${open ? "Close" : "Open"} all messages`;
  },
};

addEventListener("click", (event) => {
  const control = event.target.closest("[data-pg]");
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // The second half of a double click would undo the first.
  if (event.detail < 2) actions[control.dataset.pg](blockOf(control), control);
});

addEventListener("input", ({ target }) => {
  const block = target.closest(".pg-form") && blockOf(target);
  if (!block) return;
  if (target.name === "request") switchArguments(block, target);
  saveFields(block);
});

addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest(".pg-form")?.requestSubmit();
});

addEventListener("submit", (event) => {
  if (!event.target.matches(".pg-next form")) return;
  event.preventDefault();
  const { name, value } = event.submitter ?? {};
  resume(event.target, name ? { [name]: value } : {});
});

// On a slow connection people press again, which in a lab would count as another try.
addEventListener("htmx:confirm", (event) => {
  const form = event.detail.elt;
  if (!form.matches(".pg-form")) return;
  const state = memory(blockOf(form));
  const fields = String(new URLSearchParams(new FormData(form)));
  if (form.matches(".htmx-request") && fields === state.sent) event.preventDefault();
  state.sent = fields;
});

addEventListener("htmx:beforeSwap", ({ detail: { target, isError } }) => {
  const block = blockOf(target);
  if (!block || isError) return;
  memory(block);
  if (target.matches(".pg-fields")) keepGuided(block);
});

addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  const block = blockOf(target);
  if (!block) return;
  if (target.matches(".pg-fields")) fieldsReplaced(block);
  const run = target.matches(".pg-runs") && target.querySelector(".pg-run:not([data-time])");
  if (!run) return;
  run.dataset.time = Date.now();
  block.querySelector(".pg-error").replaceChildren();
  block.querySelector(".pg-live").textContent = "";
  foldRuns(block, 1);
  schedule(run.querySelector(".pg-next form"));
  if (run.querySelector(".pg-app")) openApp(run);
  run.querySelector("summary").scrollIntoView({ block: "nearest" });
  revealQuestion(run);
  announce(block, run);
  saveRuns(block);
});

addEventListener("playground:row", ({ target }) => saveRuns(blockOf(target)));
document.querySelectorAll(".pg").forEach(restore);
