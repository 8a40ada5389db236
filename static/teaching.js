// A button with `data-busy` starts work of some seconds, and says so until the next page arrives.
addEventListener("submit", ({ submitter }) => {
  if (!submitter?.dataset.busy) return;
  const label = submitter.textContent;
  submitter.style.minWidth = `${submitter.offsetWidth}px`;
  submitter.textContent = submitter.dataset.busy;
  addEventListener("pagehide", () => (submitter.textContent = label), { once: true });
});
