// Small helps for every page. Everything here also works as a plain form.

const words = document.getElementById("p-words").dataset;
const root = document.documentElement;
const isFramed = window !== top; // by an LMS

// The second click of a double click would land on whatever replaced the button.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

// Signing in again in another tab changes the CSRF token under this page. "formdata" covers
// plain forms, htmx and every `new FormData(form)` of the other scripts.
addEventListener("formdata", ({ formData }) => {
  const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];
  const token = cookie("csrftoken") ?? cookie("__Host-lti-csrftoken");
  if (token && formData.has("csrfmiddlewaretoken")) formData.set("csrfmiddlewaretoken", token);
});

// A failed request says so beside its control, in the words of the nearest `data-failed`.
function showFailure({ detail: { elt, xhr } }) {
  const causes = { 0: words.unreachable, 403: words.forbidden, 404: words.gone };
  const cause = causes[xhr.status] ?? words.error.replace("{status}", xhr.status);
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.dataset.failure = "";
  notice.textContent = `${elt.closest("[data-failed]")?.dataset.failed ?? words.failed} ${cause}`;
  clearFailure(elt);
  elt.after(notice);
}
function clearFailure(control) {
  if (control.nextElementSibling?.matches("[data-failure]")) control.nextElementSibling.remove();
}
for (const name of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) addEventListener(name, showFailure);
addEventListener("htmx:beforeSwap", ({ detail }) => detail.isError || clearFailure(detail.requestConfig.elt));

// `data-copy="ID"` copies that element's value or text. Code blocks get such a button.
async function copy(button, source) {
  const label = (button.dataset.label ??= button.textContent);
  if (navigator.clipboard && !isFramed) {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } else {
    // Plain http on a classroom's network has no clipboard API, and a frame may not use it.
    source.select ? source.select() : getSelection().selectAllChildren(source);
    document.execCommand("copy");
  }
  button.textContent = words.copied;
  setTimeout(() => (button.textContent = label), 1500);
}
addEventListener("click", ({ target }) => {
  if (target.matches("button.copy")) copy(target, target.parentElement.querySelector("pre"));
  else if (target.matches("[data-copy]")) copy(target, document.getElementById(target.dataset.copy));
  else if (target.matches("[data-print]")) print();
});
function addCopyButtons() {
  for (const block of document.querySelectorAll(".code:not(:has(> button.copy), label *)")) {
    block.append(Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: words.copyCode }));
  }
}
addCopyButtons();
addEventListener("htmx:afterSettle", addCopyButtons);

// A quiz or review says how it reads a number such as 1,234 as soon as one is typed.
addEventListener("input", ({ target }) => {
  const pattern = target.closest("[data-doubtful]")?.dataset.doubtful;
  if (pattern) target.classList.toggle("doubtful", RegExp(pattern).test(target.value.normalize("NFKC").trim()));
});

// A video on another site is a link until it is pressed, so that site learns nothing before.
addEventListener("click", (event) => {
  const link = event.target.closest("a.embed");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { dataset, textContent } = link;
  const options = { allow: "autoplay; fullscreen; picture-in-picture", referrerPolicy: "strict-origin" };
  const frame = Object.assign(document.createElement("iframe"), { className: "embed", src: dataset.player, title: textContent, ...options });
  link.replaceWith(frame);
  frame.focus();
});

// Most other sites refuse to be shown in a frame, and a new tab of this one would be signed out.
addEventListener("click", ({ target }) => {
  const link = isFramed && target.closest("a[href]");
  if (link && link.origin !== location.origin) link.target = "_blank";
  else if (link && link.matches(".report")) link.target = "_self";
});

// The next person at this computer must not find the playground's history. A frame may have no storage.
addEventListener("submit", ({ target }) => {
  try {
    if (target.matches("[action='/accounts/logout/']")) localStorage.clear();
  } catch {}
});

// The server reads this cookie, so the next page arrives in its theme. Choosing the system's own
// theme forgets the choice, and the site follows the system again.
document.getElementById("p-theme").addEventListener("submit", (event) => {
  event.preventDefault();
  const theme = event.submitter.value;
  const isSystems = matchMedia(`(prefers-color-scheme: ${theme})`).matches;
  const reach = isFramed ? "samesite=none; secure; partitioned" : "samesite=lax";
  document.cookie = `theme=${theme}; path=/; ${reach}; max-age=${isSystems ? 0 : 365 * 24 * 3600}`;
  showTheme(isSystems ? undefined : theme);
  document.querySelector(`[form=p-theme]:not([value=${theme}])`).focus();
});
function showTheme(theme) {
  if (theme === root.dataset.theme) return;
  if (theme) root.dataset.theme = theme;
  else delete root.dataset.theme;
  dispatchEvent(new Event("themechange"));
}
// It may have been chosen in another tab, or on the page that "Back" has just left.
document.addEventListener("visibilitychange", () => showTheme(document.cookie.match(/(?:^|; )theme=(light|dark)/)?.[1]));

// Search opens over the page. The search page has a field of its own in place of the dialog.
const finder = document.getElementById("p-search");
const query = document.querySelector("[role=search][action='/search/'] input");
function openSearch(event) {
  event.preventDefault();
  if (finder && !finder.open) finder.showModal();
  query.focus();
  query.select();
}
document.querySelector(".find").addEventListener("click", (event) => event.ctrlKey || event.metaKey || openSearch(event));
addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select");
  if (event.defaultPrevented) return;
  if (modified ? event.key === "k" : event.key === "/" && !typing) return openSearch(event);

  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [query, ...document.querySelectorAll(".hits a")];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
// In a search field, Escape would only clear the text.
finder?.addEventListener("keydown", ({ key }) => key === "Escape" && finder.close());
addEventListener("click", ({ target }) => {
  const closes = target.matches(".finder") || target.closest("[data-close], .finder a, .enlarged");
  if (closes) target.closest("dialog").close();
});

// A picture or diagram that had to shrink, or to scroll, opens at its full size.
// A diagram has no size of its own, only the one that its tag gives.
const fullWidth = (picture) => (picture.closest(".diagram") ? Number(picture.getAttribute("width")) : picture.naturalWidth);
function markIfShrunk(picture) {
  const shown = Math.min(picture.clientWidth, picture.closest(".diagram")?.clientWidth ?? Infinity);
  if (shown < 200 || fullWidth(picture) < shown + 20 || picture.closest("a, label, summary")) return;
  picture.classList.add("shrunk");
  picture.tabIndex = 0;
  picture.title ||= words.enlarge;
}
const pictures = new ResizeObserver((changes) => changes.forEach(({ target }) => markIfShrunk(target)));
document.querySelectorAll(".prose img").forEach((picture) => pictures.observe(picture));
document.addEventListener("load", ({ target }) => target.matches?.(".prose img") && markIfShrunk(target), true);

function enlarge(picture) {
  const dialog = document.getElementById("p-enlarged");
  const className = picture.closest(".diagram") ? "drawn" : "";
  const large = Object.assign(new Image(fullWidth(picture)), { src: picture.currentSrc, alt: picture.alt, className });
  dialog.lastElementChild.replaceChildren(large);
  dialog.showModal();
}
addEventListener("click", ({ target }) => target.matches(".shrunk") && enlarge(target));
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".shrunk")) return;
  event.preventDefault(); // or the same key would press "Close"
  enlarge(event.target);
});

// A lesson's outline keeps the lesson in view, and its contents follow the reader.
function showCurrentLesson() {
  const current = document.querySelector(".sidebar [aria-current]");
  const box = current?.closest(".sidebar");
  if (!box) return;
  const below = current.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (below < 0 || below > box.clientHeight * 0.8) box.scrollTop += below - box.clientHeight / 2;
}
showCurrentLesson();
addEventListener("htmx:oobAfterSwap", ({ detail }) => detail.target.id === "p-outline" && showCurrentLesson());
document.querySelector(".sidebar > details")?.addEventListener("toggle", showCurrentLesson);

const contents = [...document.querySelectorAll(".contents a")].map((link) => [link, document.getElementById(link.getAttribute("href").slice(1))]);
addEventListener("scroll", () => {
  const reading = contents.findLast(([, heading]) => heading?.getBoundingClientRect().top < 140);
  for (const pair of contents) pair[0].ariaCurrent = pair === reading ? "location" : null;
}, { passive: true });
