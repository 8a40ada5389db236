// On a slow connection people press again. The browser would then drop the first reply, and show
// one that says the account, class or invitation exists already.

// The page may also stay, after a download or the browser's Stop, so a press counts again in time.
const PATIENCE = 10_000;
let waiting = null;
let timer;

function forget() {
  waiting = null;
  clearTimeout(timer);
}

addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.target.matches("[method=post]")) return;
  const pressed = event.submitter ?? event.target;
  if (pressed === waiting) return event.preventDefault();
  forget();
  waiting = pressed;
  timer = setTimeout(forget, PATIENCE);
});
addEventListener("input", forget);
addEventListener("pageshow", forget);
