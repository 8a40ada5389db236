// Changing and moving through the text in the editor.

const { source } = document.getElementById("p-editor").elements;

// execCommand is the only way to write into a textarea that Ctrl-Z can undo.
function write(text) {
  source.focus();
  if (!document.execCommand("insertText", false, text)) {
    source.setRangeText(text, source.selectionStart, source.selectionEnd, "end");
    source.dispatchEvent(new Event("input"));
  }
}

export function replaceAll(text) {
  const { selectionStart, scrollTop } = source;
  source.select();
  write(text);
  source.setSelectionRange(selectionStart, selectionStart);
  source.scrollTop = scrollTop;
}

// The end of the paragraph, code block, question or front matter that holds the cursor.
// An image may go inside a question.
function endOfBlock({ value, selectionEnd }, isImage) {
  const lines = value.split("\n");
  let closing, end = -1;
  for (const [index, line] of lines.entries()) {
    end += line.length + 1;
    const fence = line.match(/^\s*(`{3,}(?!.*`)|~{3,})/)?.[1];
    if (closing) closing = line.trim().startsWith(closing) ? "" : closing;
    else if (fence) closing = fence;
    else if (/^<quiz[ >]/.test(line.trim()) && !isImage) closing = "</quiz>";
    else if (line === "---" && !index) closing = "---";
    const breaks = isImage || !line.trim() || !lines[index + 1]?.trim();
    if (end >= selectionEnd && !closing && breaks) return end;
  }
  return value.length;
}

export function insert(text, { select = "" } = {}) {
  if (!text) return;
  const { value } = source;
  // A link, or a recording's captions, go where the cursor is. Selected words become the link's.
  const words = value.slice(source.selectionStart, source.selectionEnd);
  if (text.startsWith("[") && words) return write(`[${words}${text.slice(text.lastIndexOf("]("))}`);
  if (text.startsWith("[") || text.startsWith("{captions")) return write(text);
  const at = endOfBlock(source, text.startsWith("!["));
  const before = at ? "\n\n".slice(value.slice(0, at).match(/\n{0,2}$/)[0].length) : "";
  source.setSelectionRange(at, at);
  write(`${before}${text.trim()}${"\n\n".slice(value.slice(at).match(/^\n{0,2}/)[0].length)}`);
  const start = at + before.length;
  const offset = text.trim().indexOf(select);
  if (select) source.setSelectionRange(start + offset, start + offset + select.length);
  reveal(start);
}

export function goToLine(number) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  source.focus();
  source.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  reveal(start);
}

// Lines wrap, so only a copy of the text up to a place can tell how far down that place is.
function reveal(offset) {
  const ruler = Object.assign(document.createElement("textarea"), { value: source.value.slice(0, offset) });
  Object.assign(ruler.style, { position: "absolute", width: `${source.clientWidth}px`, height: 0, minHeight: 0, overflow: "hidden" });
  source.after(ruler);
  source.scrollTop = ruler.scrollHeight - source.clientHeight / 3;
  ruler.remove();
}
