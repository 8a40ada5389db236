// Typing that the server does not have yet waits in the browser, where a reload or a crash leaves it.
// Signing out clears it. Where storage is full or forbidden, the warning before leaving remains.

const { shelf } = document.getElementById("p-editor").dataset;
const own = shelf + Math.random().toString(36).slice(2);

export function keep(typing) {
  try {
    localStorage.setItem(own, JSON.stringify({ ...typing, time: Date.now() }));
  } catch {}
}

export function forget() {
  try {
    localStorage.removeItem(own);
  } catch {}
}

// Each tab has its own place. A new one takes over the newest, and leaves the rest for the next.
export function takeOver() {
  try {
    const kept = Object.keys(localStorage).filter((key) => key.startsWith(shelf));
    const read = (key) => JSON.parse(localStorage.getItem(key));
    const [newest] = kept.sort((a, b) => read(b).time - read(a).time);
    if (!newest) return;
    const typing = read(newest);
    localStorage.removeItem(newest);
    return typing;
  } catch {}
}
