// The worker in which an exercise's code runs. It has no origin and can reach no address, so the
// page sends it this text and then each bundle of files (runtime/pack.py has their format).

const HOME = "https://python.invalid/";
// Written in the call, collectstatic would take this for a file to import.
const RUNNER = "runner.browser";
let pyodide;

function unpack(buffer) {
  const bytes = new Uint8Array(buffer);
  let start = bytes.indexOf(10) + 1;
  const listing = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  return new Map(listing.map(([path, size]) => [path, bytes.subarray(start, (start += size))]));
}

async function boot(files, sources) {
  const load = (name) => import(URL.createObjectURL(new Blob([files.get(name)], { type: "text/javascript" })));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([load("pyodide.mjs"), load("pyodide.asm.mjs")]);
  const realFetch = fetch;
  // Pyodide fetches its WebAssembly and its standard library.
  self.fetch = async (url) => new Response(files.get(String(url).replace(HOME, "")), { headers: { "Content-Type": "application/wasm" } });
  const lockFileContents = new TextDecoder().decode(files.get("pyodide-lock.json"));
  pyodide = await loadPyodide({ indexURL: HOME, lockFileContents, createPyodideModule });
  self.fetch = realFetch;
  install(Object.entries(sources));
}

function install(files) {
  const packages = pyodide.runPython("import importlib, site; importlib.invalidate_caches(); site.getsitepackages()[0]");
  for (const [name, content] of files) {
    const path = `${packages}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }
}

async function handle({ bundles, sources, job }) {
  for (const files of bundles.map(unpack)) {
    if (!pyodide) await boot(files, sources);
    else install(files);
    const runner = pyodide.pyimport(RUNNER);
    if (files.has("mcp/__init__.pyc")) runner.prepare_mcp();
  }
  return job && pyodide.pyimport(RUNNER).run(job, (output) => postMessage({ output }));
}

onmessage = ({ data }) =>
  handle(data).then(
    (report) => postMessage({ done: true, report }),
    (error) => postMessage({ crash: String(error.message ?? error) }),
  );
