// Run by Node, in the folder that bundle.py has filled. Only Pyodide's own Python writes bytecode that it can read.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs").href);
const python = await loadPyodide();
python.mountNodeFS("/folder", ".");
python.runPython(readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
