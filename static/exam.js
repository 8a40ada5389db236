// An exam's clock and question map. The server keeps the time, and this only shows it.

const $ = (selector) => document.querySelector(selector);
const clock = $("[role=timer]");
const words = $(".clock").dataset;
const ask = () => dispatchEvent(new Event("quiz:ask"));
let end = Date.now() + clock.dataset.seconds * 1000;
let asked = Date.now();
let leaving = false;

function tick() {
  const seconds = Math.max(0, Math.ceil((end - Date.now()) / 1000));
  // An instructor may add time, so the server is asked now and then, and before the page is left.
  if (Date.now() - asked > (seconds ? 15000 : 2000) || (!seconds && asked < end)) {
    asked = Date.now();
    ask();
  }
  const text = words.left.replace("{}", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  if (text === clock.textContent) return;
  clock.textContent = text;
  clock.classList.toggle("bad", seconds <= 60);
  if (seconds === 300 || seconds === 60) $("#p-clock-warning").textContent = text;
}

addEventListener("quiz:state", ({ detail: { open, seconds, reached } }) => {
  if (open) {
    const drift = Date.now() + seconds * 1000 - end;
    if (drift > 30000) $("#p-clock-warning").textContent = words.moreTime;
    if (Math.abs(drift) > 1500 || Date.now() >= end) end += drift;
  } else if (!leaving && (open === false || (reached && Date.now() >= end))) {
    // Only once the server has answered, or the browser's error page would replace the exam.
    // A reload would keep the scroll position, and a new fragment alone loads nothing.
    leaving = true;
    dispatchEvent(new Event("quiz:over"));
    location.replace(`?ended=${Date.now()}#p-quiz-status`);
  }
});

function drawMap() {
  for (const link of document.querySelectorAll(".map li a")) {
    const question = $(link.getAttribute("href"));
    link.classList.toggle("answered", question.hasAttribute("data-answered"));
    link.classList.toggle("flagged", Boolean(question.querySelector(".flag input:checked")));
    link.querySelector("span").textContent = [...link.classList].map((state) => ` ${words[state]}`).join("");
  }
}

addEventListener("quiz:changed", drawMap);
$(".map").addEventListener("click", ({ target }) => target.closest("a") && ($(".clock details").open = false));
setInterval(tick, 250);
tick();
drawMap();
