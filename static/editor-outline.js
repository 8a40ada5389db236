// Dragging in the outline. A drop presses the same kind of button as the arrows do.

const modules = document.getElementById("p-modules");
const button = document.getElementById("p-drop");
let dragged, place;

function mark(element, side) {
  modules.querySelector("[data-drop]")?.removeAttribute("data-drop");
  if (element) element.dataset.drop = side;
}

modules.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.("[data-lesson], [data-module]");
  if (!dragged) return;
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", "");
  event.dataTransfer.setDragImage(dragged, 16, 16);
});

function aim(event) {
  const module = event.target.closest?.("[data-module]");
  if (!dragged || !module) return;
  event.preventDefault();
  const { lesson } = dragged.dataset;
  const siblings = [...(lesson ? module.querySelectorAll("[data-lesson]") : modules.querySelectorAll("[data-module]"))];
  const next = siblings.find((sibling) => {
    const { top, height } = sibling.getBoundingClientRect();
    return event.clientY < top + height / 2;
  });
  mark(next ?? siblings.at(-1) ?? module, next ? "before" : "after");
  place = lesson
    ? [lesson, module.dataset.module, next?.dataset.lesson]
    : ["", dragged.dataset.module, next?.dataset.module];
}
modules.addEventListener("dragenter", aim);
modules.addEventListener("dragover", aim);

modules.addEventListener("drop", (event) => {
  if (!dragged) return;
  aim(event);
  button.value = place.join(":");
  button.click();
});
addEventListener("dragend", () => {
  dragged = undefined;
  mark();
});
