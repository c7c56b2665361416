// Static files as the host of a visit. A page holds its own first answer, and a worker's Python gives the rest.
import { absolute, opening } from "../web/address.js";
import "../web/bare/page.js";
import { receiveFrames } from "../web/board.js";
import { afterPaint, element, setText } from "../web/dom.js";
import { root, start } from "../web/main.js";
import { plotlyLoaded } from "../web/plotly.js";
import { isIdle, receive, refresh } from "../web/visit.js";
import { decode } from "../web/wire.js";

const SHOW_AFTER_MS = 150;

const stored = decode(document.getElementById("wv-stored").textContent);
const [words, bar] = [element("span"), element("progress", { ariaLabel: "Progress" })];
const banner = element("div", { className: "wv-python", role: "status" }, words, bar);
let worker = null;
let isLive = false;
let asked = { id: 0, ticket: "", at: 0, isDone: true };

function say(text, fraction = null) {
  setText(words, text);
  [banner.hidden, bar.hidden] = [!text, fraction === null];
  bar.value = fraction ?? 0;
}

function hear({ data }) {
  if (data.message) {
    const message = decode(data.message);
    if (message.request !== asked.id) return;
    asked.isDone ||= message.kind === "done";
    if (asked.isDone) say("");
    receive(message);
  } else if (data.isLive) {
    root.dataset.live = String((isLive = true));
    say(asked.isDone ? "" : "Computing…");
    if (isIdle()) refresh(); // a stored screen cannot know the site's address
    navigator.serviceWorker?.register(absolute("offline.js")).catch(() => {}); // a frame may be denied storage
  } else if (data.loaded) {
    say("Starting Python…", 0.9 * data.loaded);
  } else if (!asked.isDone && performance.now() - asked.at > SHOW_AFTER_MS) {
    say("Computing…", data.fraction);
  }
}

// The visit is kept in the page, so a new Python carries on from the next change.
function fail(error) {
  worker.terminate();
  worker = null;
  say(isLive ? "That did not work, through a fault of ours." : "Python could not start. Check the connection, and reload the page.");
  console.error(error.message);
}

function startPython() {
  if (worker) return;
  isLive = false;
  worker = Object.assign(new Worker(new URL("worker.js", import.meta.url), { type: "module" }), { onmessage: hear, onerror: fail });
  worker.postMessage({ address: absolute("."), bytes: stored.bytes });
  say("Starting Python…", 0);
}

function post(request) {
  startPython();
  URL.revokeObjectURL(asked.ticket); // which stops the work on the request before
  asked = { id: request.id, ticket: URL.createObjectURL(new Blob()), at: performance.now(), isDone: Boolean(request.reel) };
  worker.postMessage({ request: JSON.stringify(request), ticket: asked.ticket });
  queueMicrotask(() => receive({ request: request.id, place: 0, kind: "heard" }));
}

async function showStored() {
  [{ kind: "heard" }, ...stored.messages].forEach((message, place) => receive({ request: 0, place, ...message }));
  say("Starting Python…", 0);
  // The first chart has the connection and the processor to itself.
  await plotlyLoaded;
  await new Promise(afterPaint);
  startPython();
  if (stored.frames) receiveFrames(await (await fetch(absolute(stored.frames))).json());
}

root.append(banner);
start(post);
// The stored numbers are those of the bare address, and of no other link.
if (!location.search || location.href === absolute(stored.messages[0].link)) showStored();
else post({ id: 0, state: null, events: [opening()] });
