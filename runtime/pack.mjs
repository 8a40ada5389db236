// Runs pack.py inside Pyodide, with the folder of downloads at /work.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [work, script] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(work, "pyodide", "pyodide.mjs")));
// A fixed seed gives every host the same bytes, and so the same file names.
// Column numbers only serve to point at source, which the bundles leave out.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/work", work);
pyodide.runPython(readFileSync(script, "utf8"));
