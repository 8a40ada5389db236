// A real <textarea>, which indents Python and has a coloured copy of its text behind it.

const INDENT = "    ";
const LONGEST_COLOURED = 30_000;
const KEYWORDS = "and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield";
// Each group is named for its class in the lessons' own listings.
const TOKEN = new RegExp(
  String.raw`(?<c>#.*)|(?<s>(?:\b[rbfRBF]{1,2})?(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?))` +
    String.raw`|\b(?<k>${KEYWORDS})\b|\b(?<m>True|False|None|\d[\w.]*)\b|(?<nf>@[\w.]+|(?<=\b(?:def|class) )\w+)`,
  "g",
);

function* tokens(code) {
  let end = 0;
  for (const match of code.length > LONGEST_COLOURED ? [] : code.matchAll(TOKEN)) {
    yield [code.slice(end, match.index)];
    yield [match[0], Object.keys(match.groups).find((name) => match.groups[name])];
    end = match.index + match[0].length;
  }
  yield [code.slice(end)];
}

export class Editor {
  constructor(element) {
    this.box = element.querySelector("textarea");
    this.copy = element.querySelector("pre");
    element.classList.add("ex-coloured");
    // Once a frame, since inserted text fires an event for each of its lines.
    this.box.addEventListener("input", () => {
      cancelAnimationFrame(this.frame);
      this.frame = requestAnimationFrame(() => {
        this.paint();
        this.revealCaret();
      });
    });
    this.box.addEventListener("keydown", (event) => this.onKey(event));
    // Someone who is only tabbing through the page is not held here.
    this.box.addEventListener("blur", () => (this.holdsTab = false));
    this.box.addEventListener("pointerup", () => (this.holdsTab = true));
    this.paint();
  }

  get code() {
    return this.box.value;
  }

  set code(text) {
    this.box.value = text;
    this.paint();
  }

  paint() {
    const lines = [document.createElement("div")];
    for (const [text, className] of tokens(this.code)) {
      for (const [index, textContent] of text.split("\n").entries()) {
        if (index) lines.push(document.createElement("div"));
        lines.at(-1).append(className ? Object.assign(document.createElement("span"), { className, textContent }) : textContent);
      }
    }
    this.copy.replaceChildren(...lines);
    // The box around both does the scrolling.
    this.box.scrollTo(0, 0);
  }

  // The browser looked for the caret before the copy had grown to hold it.
  revealCaret() {
    const lines = this.code.slice(0, this.box.selectionEnd).split("\n");
    const before = Object.assign(document.createElement("span"), { className: "ex-ruler", textContent: lines.at(-1) });
    before.append(document.createElement("span"));
    this.copy.children[lines.length - 1].prepend(before);
    before.lastChild.scrollIntoView({ block: "nearest", inline: "nearest" });
    before.remove();
  }

  markLine(number) {
    this.copy.querySelector(".ex-marked")?.classList.remove("ex-marked");
    this.copy.children[number - 1]?.classList.add("ex-marked");
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.key === "Shift") return;
    if (event.key !== "Tab") this.holdsTab = event.key !== "Escape";
    const { selectionStart: start, selectionEnd: end } = this.box;
    const lineStart = start && this.code.lastIndexOf("\n", start - 1) + 1;
    const before = this.code.slice(lineStart, start);
    if (event.key === "Enter") {
      this.type(`\n${before.match(/^\s*/)[0]}${/[:([{]\s*$/.test(before) ? INDENT : ""}`);
    } else if (event.key === "Backspace" && start === end && /^( {4})+$/.test(before)) {
      this.box.selectionStart -= INDENT.length;
      return;
    } else if (event.key !== "Tab" || !this.holdsTab) {
      return;
    } else if (event.shiftKey || start < end) {
      this.shiftLines(lineStart, event.shiftKey);
    } else {
      this.type(INDENT.slice(before.length % INDENT.length));
    }
    event.preventDefault();
  }

  shiftLines(from, outwards) {
    const { selectionStart: start, selectionEnd: end } = this.box;
    const to = `${this.code}\n`.indexOf("\n", Math.max(start, end - 1));
    const lines = this.code.slice(from, to);
    const shifted = outwards ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (shifted === lines) return;
    this.box.setSelectionRange(from, to);
    this.type(shifted);
    const caret = Math.max(from, start + shifted.length - lines.length);
    if (start === end) this.box.setSelectionRange(caret, caret);
    else this.box.setSelectionRange(from, from + shifted.length);
  }

  // The one way to change the text that the browser's own undo follows.
  type(text) {
    document.execCommand(text ? "insertText" : "delete", false, text);
  }
}
