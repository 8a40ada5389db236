// Says how far an upload has come. A long import then shows its own progress, in the report.

const form = document.getElementById("p-import");
const status = document.getElementById("p-progress");

form.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (elt !== form) return;
  document.getElementById("p-report").hidden = true;
  status.textContent = "Uploading…";
  xhr.upload.addEventListener("progress", ({ loaded, total }) => {
    status.textContent = `Uploading: ${Math.floor((100 * loaded) / total)}%`;
  });
  xhr.upload.addEventListener("load", () => (status.textContent = "Reading the files…"));
  xhr.addEventListener("loadend", () => {
    status.textContent = "";
    document.getElementById("p-report").hidden = false;
    // Another press would make a second course of the same file.
    if (document.getElementById("p-imported")) form.reset();
  });
});
