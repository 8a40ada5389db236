// Review by keyboard: a digit picks a choice, and Enter submits or moves on.

const controls = () => [...document.querySelectorAll(".question :is(input, select):enabled:not([type=hidden])")];
const isBox = (control) => ["radio", "checkbox"].includes(control.type);

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  if (event.key === "Enter") return enter(event);
  if (event.target.matches("input[type=text], select")) return;
  // The key's place counts too, since some keyboards have other signs or other digits there.
  const digit = event.key.match(/^[1-9]$/)?.[0] ?? (event.shiftKey ? null : event.code.match(/^Digit([1-9])$/)?.[1]);
  const box = digit && controls().filter(isBox)[digit - 1];
  if (!box) return;
  box.focus();
  box.click();
});

function enter(event) {
  // A click on the page's text leaves the focus on no control.
  const adrift = !event.target.matches("a, button, input, select, summary, .shrunk");
  if (!adrift && !event.target.matches(".question input")) return;
  event.preventDefault();
  // An Enter too many, after "Next", must not hand in the next question empty.
  const answered = controls().some((control) => (isBox(control) ? control.checked : control.value.trim()));
  if (answered || !controls().length) document.querySelector("#p-card button.primary")?.click();
}

const focusQuestion = () => controls()[0]?.focus();
focusQuestion();
addEventListener("htmx:afterSettle", ({ target }) => target.closest("#p-card") && focusQuestion());
