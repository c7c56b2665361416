// The board lays out a section's panels, and shows precomputed frames while a slider is held.
import { element } from "./dom.js";
import { Panel } from "./panel.js";
import { isPending, pending, send } from "./visit.js";
import { decode, inflate } from "./wire.js";

const MOST_REELS = 4;
const FAULT_ROWS = [{ panels: ["fault"], height: 1, widths: [], shape: "" }];

export const root = element("div", { className: "wv-board" });
const panels = new Map();
const contents = new Map(); // panel: { signature, content, isDraft }
const reels = new Map(); // reel: { stops, isWhole }, where stops maps a slider's value to panels
let board = null;
let fault = null; // { signature, content }, which takes the whole board
let layoutKey = "";
let scrub = null; // { name, value, isHeld }: a slider's value that Python has not drawn yet
let paintQueued = false;
let othersTimer = 0;

const names = () => (fault ? FAULT_ROWS : board.rows).flatMap((row) => row.panels);
const held = (name) => (name === "fault" ? fault : contents.get(name));

/** The signature of the board, if every panel of it has come. */
export function drawn() {
  const isFinal = (name) => held(name)?.signature === board.signature && !held(name).isDraft;
  return board && names().every(isFinal) ? board.signature : null;
}

export function plan(next) {
  if (next?.section !== board?.section) {
    // One section's charts must not stand under another's name, even for a moment.
    for (const panel of panels.values()) panel.dispose();
    for (const kept of [panels, contents]) kept.clear();
    root.replaceChildren();
    [fault, scrub, layoutKey] = [null, null, ""];
  }
  board = next;
  if (drawn()) endScrub();
  paint();
}

/** Stand-ins for panels that have nothing to show yet. They have no signature, so they count as stale. */
export function receivePreview(preview) {
  for (const [name, content] of Object.entries(preview.panels)) if (!contents.has(name)) contents.set(name, { content });
  paint();
}

export function receivePart(part) {
  const { signature } = board;
  fault = part.fault ? { signature, content: part.fault } : null;
  for (const [name, content] of Object.entries(part.panels ?? {})) contents.set(name, { signature, content, isDraft: part.is_draft });
  if (!(part.is_draft && root.classList.contains("wv-scrubbing"))) endScrub(); // a frame is better than a draft
  paint();
}

function endScrub() {
  if (scrub && !scrub.isHeld && !isPending({ type: "set", name: scrub.name })) scrub = null;
}

export async function receiveFrames({ reel, frames, is_last }) {
  const kept = reels.get(reel) ?? { stops: new Map(), isWhole: false };
  kept.isWhole ||= is_last;
  reels.set(reel, kept);
  if (reels.size > MOST_REELS) reels.delete(reels.keys().next().value);
  for (const [value, frame] of frames ? decode(await inflate(frames)) : []) kept.stops.set(value, frame);
  if (is_last) root.dataset.frames = reel;
  if (scrub) queuePaint();
}

export const hasFrames = (name) => Boolean(reels.get(board?.reels[name])?.isWhole);

/** Dim the board while Python has yet to apply a change, unless frames already show all that has changed. */
export function markBehind() {
  const isShown = ({ type, name }) => root.classList.contains("wv-scrubbing") && type === "set" && name === scrub?.name;
  root.classList.toggle("wv-behind", !pending().every(isShown));
}

export function scrubTo(name, value = null, isHeld = false) {
  scrub = name && { name, value, isHeld };
  queuePaint();
}

export function redraw() {
  for (const panel of panels.values()) panel.redraw();
}

function queuePaint() {
  if (paintQueued) return;
  paintQueued = true;
  requestAnimationFrame(() => {
    paintQueued = false;
    paint(true);
  });
}

function arrange() {
  const rows = fault ? FAULT_ROWS : board.rows;
  if (layoutKey === (layoutKey = JSON.stringify(rows))) return;
  for (const [name, panel] of panels) {
    if (names().includes(name)) continue;
    panel.dispose();
    panels.delete(name);
  }
  const report = (gesture) => send({ type: "gesture", view: board.view, gesture });
  const made = rows.map(({ panels: inRow, height, widths, shape }) => {
    const row = element("div", { className: `wv-row wv-row-${shape || (height ? "plain" : "text")}` });
    row.style.flexGrow = height;
    inRow.forEach((name, index) => {
      if (!panels.has(name)) panels.set(name, new Panel(name, report));
      panels.get(name).root.style.flexGrow = widths[index] ?? 1;
      // On a phone the controls come straight after the leading picture.
      panels.get(name).root.classList.toggle("wv-later", names().indexOf(name) > names().indexOf(board.lead));
      row.append(panels.get(name).root);
    });
    return row;
  });
  root.replaceChildren(...made);
}

// Words that gain a line would resize every chart in mid-drag.
function holdHeights(isScrubbing) {
  if (isScrubbing === root.classList.contains("wv-scrubbing")) return;
  root.classList.toggle("wv-scrubbing", isScrubbing);
  const boxes = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".wv-row-text .wv-words, .wv-title")]);
  const heights = boxes.map((box) => (isScrubbing ? `${box.getBoundingClientRect().height}px` : ""));
  boxes.forEach((box, at) => (box.style.height = heights[at]));
}

function paint(mainOnly = false) {
  clearTimeout(othersTimer);
  if (!board) return;
  arrange();
  const reel = scrub && board.reels[scrub.name];
  const frame = !fault && reels.get(reel)?.stops.get(scrub.value);
  holdHeights(Boolean(frame));
  markBehind();
  // Names what is on show, for tests and benchmarks. A frame is the picture that Python will draw.
  root.dataset.painted = frame ? `${reel} ${scrub.value}` : (held(fault ? "fault" : board.lead)?.signature ?? "");
  let mainDrawn = false;
  for (const name of names()) {
    const content = frame?.[name] ?? held(name)?.content;
    const isStale = !frame?.[name] && (Boolean(scrub) || held(name)?.signature !== board.signature);
    const panel = panels.get(name);
    panel.mark(isStale, board.veiled.includes(name), board.caption);
    // While frames fly, only the main chart is redrawn every time.
    const isLater = mainDrawn && name !== board.lead;
    if (content?.data && isLater && mainOnly) continue;
    // A point that was just dropped stays where it is until Python has heard of it.
    if (!(content?.data && isPending({ type: "gesture" }))) panel.show(content, board.view, isLater);
    mainDrawn ||= Boolean(content?.data);
  }
  if (mainOnly) othersTimer = setTimeout(paint, 60);
}
