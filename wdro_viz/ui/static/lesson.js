// The lesson bar: the step's words, the learner's prediction, and next and back.
import { fit } from "./board.js";
import { element } from "./wire.js";

const root = element("section", { className: "wv-lesson" });
root.setAttribute("aria-label", "Lesson step");
const words = element("div", { className: "wv-lesson-words" });
words.setAttribute("aria-live", "polite");
const heading = element("h1");
const button = (textContent, onclick, className = "") => element("button", { type: "button", textContent, onclick, className });
const next = button("", () => forward(), "wv-primary");
const previous = button("← Back", () => back());
root.append(element("div", { className: "wv-lesson-head" }, heading, button("Leave", () => go(0, false), "wv-quiet"), previous, next), words);

const predictions = new Map();
let bar = null;
let send = null;
let drawn = "";
let place = null; // where the learner has asked to be, which may be ahead of Python
let awaited = 0;

function go(step, revealed) {
  place = { step, revealed: revealed || !bar.asks[step - 1] };
  awaited = send("move", place);
}

function forward() {
  if (words.querySelector("input")?.reportValidity() === false) return;
  if (!place.revealed) go(place.step, true);
  else if (place.step < bar.asks.length) go(place.step + 1, false);
}

function back() {
  if (place.revealed && bar.asks[place.step - 1]) go(place.step, false);
  else if (place.step > 1) go(place.step - 1, true);
}

const paragraph = (innerHTML, className) => (innerHTML ? [element("p", { innerHTML, className })] : []); // escaped in Python

function choices(key) {
  return bar.choices.map((text, index) => {
    const picked = predictions.get(key) === index;
    const right = bar.revealed && bar.correct === index + 1;
    const mark = right ? "✓ " : bar.revealed && picked && bar.correct ? "✗ " : "";
    const choose = () => {
      predictions.set(key, index);
      next.focus();
      drawWords();
    };
    const made = button(mark + text, choose, right ? "wv-right" : "");
    made.setAttribute("aria-pressed", picked);
    made.disabled = bar.revealed;
    return made;
  });
}

function readNumber(typed) {
  const [above, below = 1, ...rest] = typed.replace(",", ".").replace("−", "-").replace("%", "/100").split("/").map(Number);
  return rest.length ? NaN : above / below;
}

function guess(key) {
  if (!bar.guess) return [];
  const typed = predictions.get(key) ?? "";
  if (!bar.revealed) {
    const input = element("input", { type: "text", value: typed, placeholder: "a number, fraction or %" });
    input.setAttribute("aria-label", "Your answer");
    input.oninput = () => {
      predictions.set(key, input.value);
      input.setCustomValidity(input.value.trim() && Number.isNaN(readNumber(input.value)) ? "Type a number, such as 0.9, 9/10 or 90%." : "");
    };
    input.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), forward());
    return [input];
  }
  if (!typed.trim()) return [];
  const right = readNumber(typed) >= bar.accepted[0] && readNumber(typed) <= bar.accepted[1];
  const verdict = right ? `✓ ${typed} is right.` : `✗ Not ${typed}.`;
  return [element("b", { textContent: verdict, className: right ? "wv-c-minimax" : "wv-c-adversary" })];
}

function drawWords() {
  const key = `${bar.lesson}/${bar.step}`;
  const answers = [...choices(key), ...guess(key)];
  const question = element("div", { className: "wv-ask" }, ...paragraph(bar.ask, ""), ...answers);
  const said = bar.brief && bar.revealed && bar.ask && bar.reveal ? [] : paragraph(bar.say, "");
  words.replaceChildren(...said, ...(bar.ask ? [question] : []), ...paragraph([bar.reveal, bar.live].join(" ").trim(), "wv-reveal"));
}

export function renderLesson(message, parent, sendEvent) {
  [bar, send] = [message, sendEvent];
  if (root.parentNode !== parent) {
    parent.append(root);
    awaited = 0;
  }
  if (awaited <= bar.handled) place = { step: bar.step, revealed: bar.revealed };
  const content = JSON.stringify({ ...bar, handled: 0 });
  if (content === drawn) return;
  drawn = content;
  heading.replaceChildren(element("small", { textContent: `${bar.step} of ${bar.asks.length}` }), ` ${bar.title}`);
  const finished = bar.revealed && bar.step === bar.asks.length;
  next.textContent = finished ? "Finish" : bar.revealed ? "Next →" : "Reveal →";
  next.onclick = finished ? () => go(0, false) : forward;
  previous.disabled = bar.step === 1 && !(bar.revealed && bar.ask);
  drawWords();
  fit();
}

addEventListener("keydown", (event) => {
  if (!root.isConnected || event.altKey || event.ctrlKey || event.metaKey || document.querySelector('[role="dialog"]')) return;
  // Arrows belong to whichever control has the focus. A clicker's keys always turn the page.
  const inControl = event.target.matches?.('input, textarea, select, [role="combobox"], .wv-stage:focus-visible');
  const turn = { PageDown: forward, PageUp: back, ...(inControl ? {} : { ArrowRight: forward, ArrowLeft: back }) }[event.key];
  if (!turn) return;
  event.preventDefault();
  event.stopPropagation();
  turn();
}, true);
