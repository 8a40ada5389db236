// A reader who picks a tab, such as "TypeScript", gets it in every set of tabs that has one.

const KEY = "parley.tabs";
const labelOf = (tab) => tab.querySelector("summary").textContent.trim();

// The labels that were picked, the latest first. A browser may refuse to store anything.
let picked = [];
try {
  picked = JSON.parse(localStorage.getItem(KEY)) ?? [];
} catch {}

function openPicked(sets) {
  for (const set of sets) {
    const tabs = [...set.querySelectorAll(":scope > .tab")];
    const label = picked.find((each) => tabs.some((tab) => labelOf(tab) === each));
    if (label) tabs.find((tab) => labelOf(tab) === label).open = true;
  }
}

addEventListener("click", (event) => {
  const summary = event.target.closest(".tab-set > .tab > summary");
  if (!summary) return;
  event.preventDefault();
  const label = labelOf(summary.parentElement);
  picked = [label, ...picked.filter((each) => each !== label)].slice(0, 20);
  // The sets above change their height, which must not move this one from under the pointer.
  const before = summary.getBoundingClientRect().top;
  openPicked(document.querySelectorAll(".tab-set"));
  summary.parentElement.open = true;
  scrollBy({ top: summary.getBoundingClientRect().top - before, behavior: "instant" });
  try {
    localStorage.setItem(KEY, JSON.stringify(picked));
  } catch {}
});

// A link to a heading inside a tab outranks what was picked.
const linked = document.getElementById(location.hash.slice(1));
openPicked([...document.querySelectorAll(".tab-set")].filter((set) => !set.contains(linked)));
addEventListener("htmx:afterSettle", ({ target }) => openPicked(target.querySelectorAll(".tab-set")));
