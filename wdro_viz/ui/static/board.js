// The board lays out a section's panels, and shows precomputed frames while a slider is held.
import { updateLook } from "./look.js";
import { Panel } from "./panel.js";
import { decode, element, inflate, nextId } from "./wire.js";

const root = element("div", { className: "wv-board" });
const panels = new Map();
const parts = new Map(); // view/panel: { signature, content }, from the slower parts
const reels = new Map(); // signature: Map of slider value to panels
let board = null;
let send = null;
let layoutKey = "";
let scrub = null; // { name, value, until }: a slider's value that Python has not drawn yet
let gestures = [];
let paintQueued = false;
let othersTimer = 0;

export function renderBoard(message, parent, sendEvent) {
  if (board?.view !== message.view) {
    scrub = null;
    gestures = [];
  }
  [board, send] = [message, sendEvent];
  if (root.parentNode !== parent) {
    parent.append(root);
    surroundings.disconnect();
    surroundings.observe(parent.closest(".st-key-wv-main") ?? parent);
    themeWatch.observe(parent.closest(".stApp") ?? parent, { attributeFilter: ["class"] });
  }
  if (scrub && scrub.until <= board.handled) scrub = null;
  gestures = gestures.filter((gesture) => gesture.id > board.handledGesture);
  arrange();
  fit();
  paint();
}

export function receivePart({ view, signature, panels: contents }) {
  for (const [name, content] of Object.entries(contents)) parts.set(`${view}/${name}`, { signature, content });
  if (board) paint();
}

export async function receiveFrames({ signature, frames }) {
  if (reels.has(signature)) return;
  reels.set(signature, new Map(decode(await inflate(frames))));
  if (reels.size > 4) reels.delete(reels.keys().next().value);
  root.dataset.frames = signature;
  if (scrub) queuePaint();
}

export const hasFrames = (signature) => reels.has(signature);

// `until` is the event after which Python's own drawing takes over; Infinity while the pointer is down.
export function scrubTo(name, value, until) {
  const moved = scrub?.name !== name || scrub.value !== value;
  scrub = { name, value, until };
  if (moved) queuePaint();
}

function queuePaint() {
  if (paintQueued) return;
  paintQueued = true;
  requestAnimationFrame(() => {
    paintQueued = false;
    paint(true);
  });
}

function report(gesture) {
  gestures.push({ ...gesture, id: nextId() });
  send("gestures", gestures);
}

function arrange() {
  const key = JSON.stringify(board.rows);
  if (key === layoutKey) return;
  layoutKey = key;
  const wanted = new Set(board.rows.flatMap((row) => row.panels));
  for (const [name, panel] of panels) {
    if (!wanted.has(name)) {
      panel.dispose();
      panels.delete(name);
    }
  }
  const rows = board.rows.map(({ panels: names, height, widths }) => {
    const row = element("div", { className: height ? "wv-row" : "wv-row wv-row-text" });
    row.style.flexGrow = height;
    names.forEach((name, index) => {
      if (!panels.has(name)) panels.set(name, new Panel(name, report));
      panels.get(name).root.style.flexGrow = widths[index] ?? 1;
      row.append(panels.get(name).root);
    });
    return row;
  });
  root.replaceChildren(...rows);
}

function paint(mainOnly = false) {
  if (!board || !root.isConnected) return;
  const frame = scrub && reels.get(board.sweeps[scrub.name])?.get(scrub.value);
  root.classList.toggle("wv-scrubbing", scrub?.until === Infinity);
  root.setAttribute("aria-busy", Boolean(scrub));
  // Names what is on show, for tests and benchmarks. A frame is the picture that Python will draw.
  root.dataset.painted = frame ? `${board.sweeps[scrub.name]} ${scrub.value}` : board.signature;
  let mainDrawn = false;
  for (const name of board.rows.flatMap((row) => row.panels)) {
    const own = (frame ?? board.panels)[name];
    const part = parts.get(`${board.view}/${name}`);
    const content = own ?? part?.content;
    const panel = panels.get(name);
    const stale = !own && (Boolean(frame) || part?.signature !== board.signature);
    panel.mark(stale, board.veiled.includes(name), board.settings);
    // While frames fly, only the main chart is redrawn every time.
    if (content?.data && mainDrawn && mainOnly) continue;
    panel.show(content, board.view, mainDrawn);
    mainDrawn ||= Boolean(content?.data);
  }
  clearTimeout(othersTimer);
  if (mainOnly) othersTimer = setTimeout(paint, 60);
}

// The board takes the rest of the window, so that a section never scrolls.
export function fit() {
  if (!board || !root.isConnected) return;
  const scroller = root.closest('[data-testid="stMain"]');
  const top = root.getBoundingClientRect().top + (scroller?.scrollTop ?? 0);
  root.style.setProperty("--wv-height", `${Math.floor(innerHeight - top - 8)}px`);
  if (updateLook(root, board.palette, board.talk)) panels.forEach((panel) => panel.redraw());
}

const surroundings = new ResizeObserver(() => requestAnimationFrame(fit));
const themeWatch = new MutationObserver(fit);
addEventListener("resize", fit);
