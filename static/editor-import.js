// Says how far an import has come: first the upload, then the lessons.

const form = document.getElementById("p-import");
const status = document.getElementById("p-progress");
let timer;

async function poll() {
  const response = await fetch(status.dataset.source).catch(() => null);
  const text = response?.ok && !response.redirected && (await response.text());
  if (text && timer) status.textContent = text;
}

form.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  document.getElementById("p-report").hidden = true;
  status.textContent = "Uploading…";
  xhr.upload.addEventListener("progress", ({ loaded, total }) => {
    status.textContent = `Uploading: ${Math.floor((100 * loaded) / total)}%`;
  });
  xhr.upload.addEventListener("load", () => {
    status.textContent = "Reading the files…";
    timer = setInterval(poll, 1000);
  });
  xhr.addEventListener("loadend", () => {
    timer = clearInterval(timer);
    status.textContent = "";
    document.getElementById("p-report").hidden = false;
  });
});
