// The glossary's terms, wherever they are written, open their entry on hover, focus or tap.
import { element, newId } from "./dom.js";

export const tip = element("div", { className: "wv-tip", role: "tooltip", id: newId(), hidden: true });
const entries = new Map(); // a phrase in lower case: its entry
let pattern = null;

export function learnTerms(glossary) {
  if (pattern) return;
  for (const entry of glossary) for (const phrase of entry.phrases) entries.set(phrase.toLowerCase(), entry);
  const phrases = [...entries.keys()].sort((a, b) => b.length - a.length);
  pattern = new RegExp(`(?<![\\p{L}“-]|standard )(${phrases.join("|")})s?(?![\\p{L}”-])`, "giu");
}

/** Mark the first use of each term under `root`. */
export function linkTerms(root) {
  const [walker, texts, met] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), [], new Set()];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("math, code, h1")) texts.push(walker.currentNode);
  for (const text of texts) {
    const found = [...text.textContent.matchAll(pattern)].filter(([, phrase]) => met.size < met.add(entries.get(phrase.toLowerCase())).size);
    for (const match of found.reverse()) {
      const [range, term] = [new Range(), element("span", { className: "wv-term", tabIndex: 0 })];
      term.dataset.phrase = match[1].toLowerCase();
      term.setAttribute("aria-describedby", tip.id);
      range.setStart(text, match.index);
      range.setEnd(text, match.index + match[0].length);
      range.surroundContents(term);
    }
  }
}

function show({ target }) {
  const term = target.closest?.(".wv-term");
  if (tip.contains(target)) return;
  tip.hidden = !term;
  if (!term) return;
  const { term: name, meaning } = entries.get(term.dataset.phrase);
  tip.replaceChildren(element("b", { textContent: name }), meaning);
  const { left, top, bottom } = term.getBoundingClientRect();
  tip.style.left = `${Math.max(8, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${bottom + tip.offsetHeight < innerHeight ? bottom : top - tip.offsetHeight}px`;
}

export function explainTerms() {
  for (const type of ["pointerover", "pointerdown", "focusin"]) addEventListener(type, show);
  addEventListener("keydown", ({ key }) => (tip.hidden ||= key === "Escape"));
  addEventListener("scroll", () => (tip.hidden ||= !document.activeElement.matches(".wv-term:focus-visible")), { capture: true });
}
