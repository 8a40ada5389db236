// Small helps for every page. Everything here also works as a plain form.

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
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token && formData.has("csrfmiddlewaretoken")) formData.set("csrfmiddlewaretoken", token);
});

// A failed request says so beside its control, in the words of the nearest `data-failed`.
function showFailure({ detail: { elt, xhr } }) {
  const causes = { 0: "The server could not be reached. Try again.", 404: "This has been moved or closed. Reload the page." };
  const cause = causes[xhr.status] ?? `The server answered with error ${xhr.status}. Try again.`;
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.dataset.failure = "";
  notice.textContent = `${elt.closest("[data-failed]")?.dataset.failed ?? "That did not work."} ${cause}`;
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
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } else {
    // Plain http on a classroom's network has no clipboard API.
    source.select ? source.select() : getSelection().selectAllChildren(source);
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}
addEventListener("click", ({ target }) => {
  if (target.matches("button.copy")) copy(target, target.parentElement.querySelector("pre"));
  else if (target.matches("[data-copy]")) copy(target, document.getElementById(target.dataset.copy));
  else if (target.matches("[data-print]")) print();
});
function addCopyButtons() {
  for (const block of document.querySelectorAll(".code:not(:has(> button.copy), label *)")) {
    block.append(Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" }));
  }
}
addCopyButtons();
addEventListener("htmx:afterSettle", addCopyButtons);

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

// The next person at this computer must not find the playground's history.
addEventListener("submit", ({ target }) => target.matches("[action='/accounts/logout/']") && localStorage.clear());

// A lesson's outline starts at the lesson, and its contents follow the reader.
const current = document.querySelector(".sidebar [aria-current]");
current?.closest(".sidebar").scroll(0, current.offsetTop - current.closest(".sidebar").clientHeight * 0.7);

const contents = [...document.querySelectorAll(".contents a")].map((link) => [link, document.getElementById(link.getAttribute("href").slice(1))]);
addEventListener("scroll", () => {
  const reading = contents.findLast(([, heading]) => heading?.getBoundingClientRect().top < 140);
  for (const pair of contents) pair[0].ariaCurrent = pair === reading ? "location" : null;
}, { passive: true });
