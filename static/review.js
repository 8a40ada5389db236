// Review by keyboard: a digit picks a choice, and Enter submits or moves on.

const inputs = () => [...document.querySelectorAll(".question input:enabled:not([type=hidden])")];

addEventListener("keydown", (event) => {
  // An Enter too many, after "Next", must not hand in the next question empty.
  const answered = inputs().some((input) => (input.type === "text" ? input.value.trim() : input.checked));
  if (event.key === "Enter" && event.target.matches(".question input") && !answered) event.preventDefault();

  if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
  const input = /^[1-9]$/.test(event.key) && event.target.closest("#p-card") && inputs()[event.key - 1];
  if (!input) return;
  input.focus();
  input.click();
});

const focusQuestion = () => inputs()[0]?.focus();
focusQuestion();
addEventListener("htmx:afterSettle", focusQuestion);
