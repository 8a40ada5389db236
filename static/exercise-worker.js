// The worker in which an exercise's code runs. It has no origin and can reach no address, so the
// page sends it this text and then each bundle of files (runtime/pack.py has their format).

const HOME = "https://python.invalid/";
// Written in the call, collectstatic would take this for a file to import.
const RUNNER = "runner.browser";
const MAX_MEMORY = 2 ** 30;
let pyodide;

// A list that grows for ever gets a MemoryError, before the device runs short.
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * 2 ** 16 > MAX_MEMORY) throw new RangeError("Out of memory");
  return grow.call(this, pages);
};

function unpack(buffer) {
  const bytes = new Uint8Array(buffer);
  let start = bytes.indexOf(10) + 1;
  const listing = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  return listing.map(([path, size]) => [path, bytes.subarray(start, (start += size))]);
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
  install(new Map(Object.entries(sources)));
}

function install(files) {
  const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
  const folders = new Set([...files.keys()].map((name) => name.slice(0, name.lastIndexOf("/") + 1)));
  for (const folder of folders) pyodide.FS.mkdirTree(`${packages}/${folder}`);
  for (const [name, content] of files) pyodide.FS.writeFile(`${packages}/${name}`, content, { canOwn: true });
  // `invalidate_caches` would also have Python read the standard library's zip again.
  pyodide.runPython(`import sys; sys.path_importer_cache.pop("${packages}", None)`);
}

async function handle({ bundles, sources, job }) {
  const files = new Map(bundles.flatMap(unpack));
  if (!pyodide) await boot(files, sources);
  else if (files.size) install(files);
  const runner = pyodide.pyimport(RUNNER);
  if (files.has("mcp/__init__.pyc")) runner.prepare_mcp();
  if (files.size) return;
  const report = job && runner.run(job, (output) => postMessage({ output }));
  postMessage({ done: true, report });
}

// Bundles are not answered, so that the next can be on its way while these are being installed.
let queue = Promise.resolve();
onmessage = ({ data }) => {
  queue = queue.then(() => handle(data)).catch((error) => postMessage({ crash: String(error.message ?? error) }));
};
