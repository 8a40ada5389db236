// An exercise on the page: its buttons, and the way from "Run" or "Check" to a result.

import { Editor } from "./exercise-editor.js";
import { Keeper } from "./exercise-keeping.js";
import { Ended, Stopped, python, stopPython } from "./exercise-python.js";

const words = document.getElementById("p-exercise-words").dataset;
let running = null; // the exercise that has the page's Python

// What is between backticks is set as code.
function notice(sentence) {
  const element = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  for (const [index, textContent] of sentence.split("`").entries()) {
    element.append(index % 2 ? Object.assign(document.createElement("code"), { textContent }) : textContent);
  }
  return element;
}

class Exercise extends HTMLElement {
  connectedCallback() {
    if (this.editor) return;
    this.form = this.querySelector("form");
    this.editor = new Editor(this.part("editor"));
    this.keeper = new Keeper(this, this.form.elements.person.value);
    this.keeper.restore();
    this.button("undo").hidden = this.keeper.undo === null;
    this.addEventListener("click", (event) => this.onClick(event));
    this.form.addEventListener("keydown", (event) => this.onKey(event));
    this.editor.box.addEventListener("input", () => this.keeper.changed());
    // Python can start while the learner types. If that fails, "Run" will say why.
    this.editor.box.addEventListener("input", this.startPython, { once: true });
    if (this.button("link")) {
      this.openLink();
      addEventListener("hashchange", () => this.openLink());
    }
  }

  startPython = () => python(this.dataset).load(this.dataset.imports.split(" ")).catch(() => {});
  part = (name) => this.querySelector(`.ex-${name}`);
  button = (name) => this.querySelector(`[data-ex=${name}]`);
  say = (text) => (this.querySelector("[role=status]").textContent = text);
  sayKept = (text) => (this.part("kept").textContent = text);
  showClash = (isShown) => (this.part("clash").hidden = !isShown);

  onClick({ target, detail: clicks }) {
    // The second half of a double click would skip a hint, take back "Undo" or count as another check.
    if (clicks < 2) this[target.closest("[data-ex]")?.dataset.ex]?.();
  }

  onKey(event) {
    const hasModifier = event.ctrlKey || event.metaKey;
    // Enter in a field would otherwise submit the form, which downloads the code.
    if (event.key !== "Enter" || !(hasModifier || event.target.matches("input"))) return;
    event.preventDefault();
    if (event.shiftKey && this.button("check")) this.check();
    else this.run();
  }

  async post(name, fields, options) {
    const body = new FormData(this.form);
    for (const [key, value] of Object.entries(fields)) body.set(key, value);
    const response = await fetch(this.dataset[name], { method: "POST", body, ...options }).catch(() => null);
    if (!response) throw new Error(words.unreachable);
    if (response.ok) return response.json();
    const isRefusal = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw Object.assign(new Error(isRefusal ? await response.text() : words.siteError.replace("{}", response.status)), { isRefusal });
  }

  // Running

  run = () => this.start("run");
  check = () => this.start("check");

  stop() {
    this.turn.abort();
    stopPython();
  }

  async start(action) {
    if (running === this) return;
    running?.stop();
    running = this;
    this.turn = new AbortController();
    this.setBusy(true);
    this.keeper.save();
    this.startPython();
    const { signal } = this.turn;
    try {
      const job = await this.post("job", { action }, { signal });
      const report = await this.execute(job);
      this.showResult(await this.post("result", { action, report, code: "" }, { signal }));
    } catch (error) {
      const wasStopped = signal.aborted || error instanceof Stopped;
      this.part("result").replaceChildren(wasStopped ? "" : notice(error.message));
      this.say(wasStopped ? words.stopped : "");
    }
    if (running === this) running = null;
    this.setBusy(false);
  }

  async execute(job) {
    const runtime = python(this.dataset);
    const progress = this.querySelector("progress");
    runtime.onProgress = (share) => {
      if (!this.matches(".ex-busy")) return;
      if (progress.hidden || share === 1) this.say(share < 1 ? words.downloading : words.starting);
      Object.assign(progress, { hidden: share === 1, value: share });
    };
    if (!runtime.loaded.size) this.say(words.starting);
    await runtime.load(job.imports);
    this.say(words.running);
    const output = this.part("output");
    try {
      return await runtime.run(job, (text) => {
        output.hidden = false;
        output.append(text);
      });
    } catch (error) {
      if (error instanceof Ended) return JSON.stringify({ error: { text: error.message } });
      throw error;
    }
  }

  setBusy(isBusy) {
    this.classList.toggle("ex-busy", isBusy);
    if (!isBusy && document.activeElement === this.button("stop")) this.button("run").focus();
    this.button("stop").disabled = !isBusy;
    this.querySelector("progress").hidden = true;
    if (!isBusy) return;
    Object.assign(this.part("output"), { hidden: true, textContent: "" });
    this.part("result").replaceChildren();
    // A refusal counts the checks still to make, so it is about to be out of date.
    this.part("solution")?.querySelector(".notice")?.remove();
    this.editor.markLine(0);
    this.say(words.running);
  }

  showResult({ html, solved }) {
    const result = this.part("result");
    result.innerHTML = html;
    this.editor.markLine(Number(result.querySelector("[data-line]:not([data-line=''])")?.dataset.line));
    const news = result.querySelector(".ex-news, .pg-verdict");
    this.say(news || !this.part("output").hidden ? words.finished : words.noOutput);
    news?.setAttribute("role", "alert");
    (news ?? this.part("output")).scrollIntoView({ block: "nearest" });
    if (!solved) return;
    this.part("solved").hidden = false;
    htmx.trigger(document.body, "progress");
  }

  // The code

  replaceCode(code) {
    if (code !== this.editor.code) {
      this.keeper.undo = this.editor.code;
      this.button("undo").hidden = false;
      this.editor.code = code;
    }
    this.keeper.changed();
  }

  reset = () => this.replaceCode(this.part("starter").value);
  // Pressed again, it brings back what it replaced, so nothing is lost either way.
  undo = () => this.replaceCode(this.keeper.undo);

  keepMine() {
    this.keeper.undo = this.keeper.settle();
    this.button("undo").hidden = false;
    this.keeper.changed();
    this.editor.box.focus();
  }

  takeOther() {
    this.replaceCode(this.keeper.settle());
    this.editor.box.focus();
  }

  // The fragment never goes to the site, and the code in it waits for "Run".
  link() {
    const fields = new URLSearchParams([...this.form.querySelectorAll("[name=code], fieldset [name]")].map(({ name, value }) => [name, value]));
    const address = `${location.origin}${location.pathname}#${fields}`;
    // Plain http on a classroom's network has no clipboard API.
    addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", address);
      event.preventDefault();
    }, { once: true });
    this.say(document.execCommand("copy") ? words.copied : words.notCopied);
  }

  openLink() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!fields.has("code")) return;
    this.replaceCode(fields.get("code"));
    for (const field of this.querySelectorAll("fieldset [name]")) {
      if (!fields.has(field.name) || field.value === fields.get(field.name)) continue;
      field.value = fields.get(field.name);
      field.closest("details")?.setAttribute("open", "");
    }
    history.replaceState(null, "", location.pathname);
    this.say(words.fromLink);
  }

  // Help

  hint() {
    const [next, another] = this.querySelectorAll(".ex-hint[hidden]");
    next.hidden = false;
    next.focus();
    Object.assign(this.button("hint"), { hidden: !another, textContent: words.anotherHint });
  }

  async solution() {
    const place = this.part("solution");
    try {
      place.innerHTML = (await this.post("solution", {})).html;
      place.focus();
    } catch (error) {
      place.replaceChildren(notice(error.message));
    }
  }
}

customElements.define("parley-exercise", Exercise);
