// The browser's side of a visit. It keeps the last state that Python told it of and the events since, and sends
// both with every request, until Python has answered. visit/responses.py is the other side.
import { toBase64 } from "./wire.js";

const PIECE_BYTES = 3_000_000;
const BATCH_MS = 150; // events wait this long at most for the picture of the ones before
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 4000;

let state = null;
let outbox = [];
let request = { id: 0, events: [] };
let heard = 0; // how many of the request's messages have been handled
let isAnswered = false; // its first panels have come
let isDone = false;
let isLate = false;
let isPaused = false;
let batchTimer = 0;
let retryTimer = 0;
const early = new Map(); // messages that overtook one before them, by their place
const files = new Map();
const unsent = new Set();
let host = null;
let listener = null;

/** `post` carries a request to Python. `hooks` hear of each kind of message, and of any change in `status`. */
export function connect(post, hooks) {
  [host, listener] = [post, hooks];
}

export const status = () => ({ isBehind: outbox.length > 0, isSettled: isDone && !outbox.length && !unsent.size, isLate });

export const pending = () => outbox;

/** Whether Python has yet to apply an event of this type and name. Until then, its control keeps the user's value. */
export const isPending = ({ type, name = undefined }) => outbox.some((event) => event.type === type && event.name === name);

/** Have `finish` called before the next event, unless it is released first: for half-typed text, or a sweep. */
export function hold(finish) {
  unsent.add(finish);
  listener.status();
}

export function release(finish) {
  unsent.delete(finish);
  listener.status();
}

export function send(event) {
  for (const finish of unsent) if (unsent.delete(finish)) finish();
  outbox.push(event);
  if (isAnswered) ask();
  else batchTimer ||= setTimeout(ask, BATCH_MS);
  listener.status();
}

/** Keep a file's bytes for Python to ask for, and give the reference that an event carries. */
export function offer(name, bytes, size = bytes.length) {
  const key = crypto.getRandomValues(new Uint32Array(2)).join("-");
  files.set(key, bytes);
  return { key, name, size };
}

/** Ask for the frames of a slider, once nothing more pressing is under way. */
export function prepare(reel, near, drawn) {
  if (isDone && !outbox.length && !request.reel) ask({ reel, near, drawn });
}

/** Ask for the screen again, as something outside the visit may have changed it. */
export const refresh = () => ask();

export const isIdle = () => status().isSettled && !request.reel;

function ask(extras = {}) {
  clearTimeout(batchTimer);
  batchTimer = heard = 0;
  isAnswered = isDone = Boolean(extras.reel);
  early.clear();
  request = { id: request.id + 1, state, events: [...outbox], drawn: listener.drawn(), ...extras };
  post(0);
}

// A request that is sent again keeps its id, so a slow answer to the first still counts.
function post(attempt) {
  clearTimeout(retryTimer);
  host({ ...request, attempt });
  const retry = () => {
    isLate = attempt > 0;
    listener.status();
    post(attempt + 1);
  };
  retryTimer = setTimeout(retry, Math.min(FIRST_RETRY_MS * 2 ** attempt, LAST_RETRY_MS));
}

/** Take one message from the host. `place` counts a request's messages from 0, which only says that it arrived. */
export function receive(message) {
  if (message.request !== request.id) return;
  clearTimeout(retryTimer);
  isLate = false;
  // A server that restarts in mid-answer may ask for a file at any place.
  if (message.kind === "needs") sendPiece(message);
  else if (message.place >= heard) early.set(message.place, message);
  catchUp();
}

/** While paused, messages wait, and nothing on the screen moves. */
export function pause(wanted) {
  isPaused = wanted;
  catchUp();
}

function catchUp() {
  while (!isPaused && early.has(heard)) {
    const next = early.get(heard);
    early.delete(heard++);
    handle(next);
  }
  listener.status();
}

function sendPiece({ key, offset }) {
  ask({ piece: { key, offset, bytes: toBase64(files.get(key).subarray(offset, offset + PIECE_BYTES)) } });
}

function handle(message) {
  if (message.kind === "screen") {
    state = message.state;
    const applied = request.events;
    outbox = outbox.slice(applied.length);
    if (!outbox.length) for (const key of files.keys()) if (!message.files.includes(key)) files.delete(key);
    request = { ...request, state, events: [], piece: undefined };
    listener.screen(message, applied);
  } else if (message.kind === "preview") {
    listener.preview(message);
  } else if (message.kind === "part") {
    listener.part(message);
  } else if (message.kind === "frames") {
    if (message.is_last) request.reel = undefined;
    listener.frames(message);
  }
  if (message.kind === "part" || message.kind === "done") {
    isAnswered = true;
    isDone ||= message.kind === "done";
    if (outbox.length) ask();
  }
}
