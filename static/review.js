// Review by keyboard: a digit picks a choice, and Enter submits or moves on.

const controls = () => [...document.querySelectorAll(".question :is(input, select):enabled")];
const isBox = (control) => ["radio", "checkbox"].includes(control.type);

addEventListener("keydown", (event) => {
  // An Enter too many, after "Next", must not hand in the next question empty.
  const answered = controls().some((control) => (isBox(control) ? control.checked : control.value.trim()));
  if (event.key === "Enter" && event.target.matches(".question input") && !answered) event.preventDefault();

  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=text], input[type=search], select")) return;
  const box = /^[1-9]$/.test(event.key) && controls().filter(isBox)[event.key - 1];
  if (!box) return;
  box.focus();
  box.click();
});

const focusQuestion = () => controls()[0]?.focus();
focusQuestion();
addEventListener("htmx:afterSettle", focusQuestion);
