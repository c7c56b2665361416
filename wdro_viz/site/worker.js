// Runs Python away from the page, so that no work freezes it. worker.py is the other side.
const PYTHON = new URL("../python/", import.meta.url).href;

let [latest, worker, ticket] = [null, null, ""];

function countDownloads(total) {
  const download = self.fetch;
  let loaded = 0;
  const counter = () => new TransformStream({
    transform(chunk, onward) {
      loaded += chunk.length;
      postMessage({ loaded: loaded / total });
      onward.enqueue(chunk);
    },
  });
  // Pyodide only logs a download that fails, and would leave the page waiting.
  const fail = (error) => {
    reportError(error);
    throw error;
  };
  self.fetch = async (address) => {
    const [response, { readable, writable }] = [await download(address).catch(fail), counter()];
    if (!response.ok) fail(new Error(`${response.url} is missing (${response.status})`));
    response.body.pipeTo(writable).catch(reportError);
    // Some hosts do not know this type, and a browser compiles nothing without it.
    return new Response(readable, { headers: { "Content-Type": "application/wasm" } });
  };
}

// A busy worker gets no messages, and a static host cannot allow shared memory. So each request comes with the
// address of a blob, which the page revokes when it asks for something else. That can be seen in mid-work.
function isWanted() {
  const probe = new XMLHttpRequest();
  try {
    probe.open("GET", ticket, false);
    probe.send();
  } catch {
    return false;
  }
  return true;
}

function report(fraction) {
  postMessage({ fraction });
  return isWanted();
}

async function begin({ address, bytes }) {
  countDownloads(bytes);
  const archive = fetch(`${PYTHON}app.zip`).then((response) => response.arrayBuffer());
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([import(`${PYTHON}pyodide.js`), import(`${PYTHON}pyodide.asm.js`)]);
  const [python, content] = await Promise.all([loadPyodide({ indexURL: PYTHON, stdLibURL: `${PYTHON}library.zip`, createPyodideModule }), archive]);
  python.unpackArchive(content, "zip", { extractDir: "/app" });
  python.runPython("import sys; sys.path.insert(0, '/app')");
  worker = python.pyimport("wdro_viz.site.worker").Worker(address, (message) => postMessage({ message }), report);
  postMessage({ isLive: true });
  setTimeout(answerLatest);
}

// Each request carries all the events that are still open, so those that have been overtaken are skipped.
function answerLatest() {
  if (!worker || !latest) return;
  const { request } = latest;
  [ticket, latest] = [latest.ticket, null];
  worker.answer(request);
}

onunhandledrejection = ({ reason }) => reportError(reason);
onmessage = ({ data }) => {
  if (data.address) return void begin(data);
  latest = data;
  setTimeout(answerLatest);
};
