// Draws the screens that Python sends, and reports what the user does. These modules hold no mathematics.
import { followHistory, isEmbedded, isWriting, writeAddress } from "./address.js";
import * as board from "./board.js";
import { element } from "./dom.js";
import { reconcile } from "./elements.js";
import { updateLook } from "./look.js";
import { prepareFrames } from "./slider.js";
import { explainTerms, learnTerms, tip } from "./terms.js";
import { connect, pause, send, status } from "./visit.js";

const TURNS = { PageDown: "lesson-forward", PageUp: "lesson-back" };
const ARROW_TURNS = { ArrowRight: "lesson-forward", ArrowLeft: "lesson-back" };
const BLANK_KEYS = ["b", "B", "."]; // what a clicker's third button sends

const content = element("div", { className: "wv-content" });
const waiting = element("div", { className: "wv-offline", role: "status" });
export const root = element("div", { className: "wv-app" }, content, waiting, tip);
let lastEvent = null;

function drawScreen(screen, applied) {
  const focused = document.activeElement;
  document.title = screen.title;
  document.documentElement.classList.toggle("wv-talk", screen.talk);
  if (updateLook({ palette: screen.palette, talk: screen.talk })) board.redraw();
  learnTerms(screen.glossary);
  board.plan(screen.board);
  reconcile(content, screen.elements.filter(({ key }) => !(isEmbedded && key === "navigation")));
  // In a lesson, the keyboard carries on from the button that turns the page.
  const hasLostFocus = focused !== document.body && (!focused.isConnected || focused.matches(":disabled"));
  if (hasLostFocus && [document.body, focused].includes(document.activeElement)) nextButton()?.focus();
  keepAnswers(screen.answers);
  lastEvent = applied.findLast(({ type }) => type !== "lesson-restore") ?? lastEvent;
  if (!status().isBehind) writeAddress(screen.link, lastEvent, showStatus);
}

// No link carries a student's answers, so the tab keeps them through a reload.
let isFirstScreen = true;
function keepAnswers(answers) {
  try {
    const kept = sessionStorage.getItem("wv-answers");
    if (isFirstScreen && kept) send({ type: "lesson-restore", ...JSON.parse(kept) });
    else if (answers && !status().isBehind) sessionStorage.setItem("wv-answers", JSON.stringify(answers));
  } catch {
    // A frame in a course page may be denied storage.
  }
  isFirstScreen = false;
}

/** @returns {HTMLElement | null} */
const nextButton = () => content.querySelector('.wv-lesson [data-key="next"]');

function showStatus() {
  const { isSettled, isLate } = status();
  board.markBehind();
  root.dataset.settled = String(isSettled && !isWriting());
  waiting.textContent = isLate ? "Waiting for the server. Nothing that you do is lost." : "";
  if (isSettled) prepareFrames();
}

// Arrows belong to a control that has a use for them. A clicker's keys always turn the page.
function turnPage(event) {
  if (!nextButton() || event.altKey || event.ctrlKey || event.metaKey || content.querySelector("dialog")) return;
  const usesArrows = event.target.matches?.(
    '[type=range], :is([type=text], [type=number], textarea):not(.wv-answer :placeholder-shown), .wv-stage:has(.wv-ring:not([hidden])), option',
  );
  if (BLANK_KEYS.includes(event.key) && !event.target.matches?.("[type=text], [type=number], textarea, select")) {
    content.querySelector('.wv-room button[data-key="bars"]')?.["click"]();
  }
  const type = TURNS[event.key] ?? (usesArrows ? undefined : ARROW_TURNS[event.key]);
  if (!type) return;
  event.preventDefault();
  event.stopPropagation();
  send({ type });
}

// A control that moves between the press and the release is not clicked.
function holdStill({ button, target }) {
  if (button || !target.closest("button, a, label, [type=checkbox], [type=file]")) return;
  pause(true);
  const pressing = new AbortController();
  const resume = () => {
    pressing.abort();
    setTimeout(pause, 0, false); // after the click
  };
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, resume, { signal: pressing.signal });
}

export function setDark(dark) {
  document.documentElement.dataset.wvDark = dark;
  if (updateLook({ dark })) board.redraw();
}

/** Start the visit. `post` carries a request to Python, whose messages the host hands to `receive` in visit.js. */
export function start(post) {
  connect(post, { screen: drawScreen, preview: board.receivePreview, part: board.receivePart, frames: board.receiveFrames, drawn: board.drawn, status: showStatus });
  followHistory();
  explainTerms();
  addEventListener("keydown", turnPage, { capture: true });
  root.addEventListener("pointerdown", holdStill);
  addEventListener("resize", () => updateLook({}) && board.redraw());
}
