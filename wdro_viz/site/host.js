// Static files as the host of a visit. A page holds its own first answer, and a worker's Python gives the rest.
import { absolute, opening } from "../web/address.js";
import "../web/bare/page.js";
import { receiveFrames } from "../web/board.js";
import { afterPaint, element, setText } from "../web/dom.js";
import { root, start } from "../web/main.js";
import { plotlyLoaded } from "../web/plotly.js";
import { isIdle, receive, refresh, status } from "../web/visit.js";
import { decode } from "../web/wire.js";

const SHOW_AFTER_MS = 150;

const stored = decode(document.getElementById("wv-stored").textContent);
const [words, bar] = [element("span"), element("progress", { ariaLabel: "Progress" })];
const retry = element("button", { type: "button", className: "wv-button", textContent: "Try again", onclick: () => post(asked.request) });
const banner = element("div", { className: "wv-python", role: "status" }, words, bar, retry);
let worker = null;
let isLive = false;
let asked = { request: { id: 0, state: stored.messages[0].state, events: [] }, ticket: "", at: 0, isDone: true };

function say(text, fraction = null, isFault = false) {
  setText(words, text);
  [banner.hidden, bar.hidden, retry.hidden] = [!text, fraction === null, !isFault];
  banner.classList.toggle("wv-failed", isFault);
  bar.value = fraction ?? 0;
}

function hear({ data }) {
  if (data.message) {
    const message = decode(data.message);
    if (message.request !== asked.request.id) return;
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
  Object.assign(worker, { onmessage: null, onerror: null }).terminate();
  worker = null;
  say(isLive ? "That did not work, through a fault of ours." : "Python could not start. Check the connection.", null, true);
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
  asked = { request, ticket: URL.createObjectURL(new Blob()), at: performance.now(), isDone: Boolean(request.reel) };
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

// Until Python is live, another page's stored answer is the quicker way there.
function leaveLinksAlone(event) {
  if (!isLive && !status().isBehind && event.target.closest("nav a")) event.stopPropagation();
}

// Only those parameters that mean something to the app: a link may also carry a tracker's.
const settingsIn = (address) => String(new URLSearchParams([...address.searchParams].filter(([name]) => stored.parameters.includes(name))));

root.append(banner);
root.addEventListener("click", leaveLinksAlone, { capture: true });
start(post);
// The stored numbers are those of the bare address, and of no other link.
const [here, there] = [new URL(location.href), new URL(absolute(stored.messages[0].link))];
if (!settingsIn(here) || (here.pathname === there.pathname && settingsIn(here) === settingsIn(there))) showStored();
else post({ id: 0, state: null, events: [opening()] });
