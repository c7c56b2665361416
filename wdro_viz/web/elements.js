// Draws the elements of visit/elements.py. Each type is built once, and then updated in place from screen to screen.
import { absolute } from "./address.js";
import { root as boardRoot } from "./board.js";
import { download, dropdown, element, newId, setText } from "./dom.js";
import { answer, box, checks, file, menu, paste, toggle } from "./fields.js";
import { slider } from "./slider.js";
import { linkTerms } from "./terms.js";
import { isPending, send, status } from "./visit.js";

const EXPLAINED = ["aside", "said", "question"]; // the looks whose terms open the glossary

const classes = (...looks) => looks.join(" ").split(" ").filter(Boolean).map((look) => `wv-${look}`).join(" ");

function group(first) {
  const root = element(first.tag ?? "div", { role: first.role ?? null, ariaLabel: first.label ?? null });
  if (first.live) root.ariaLive = "polite";
  const update = (spec) => {
    root.className = classes(spec.look);
    reconcile(root, spec.children);
  };
  return { root, update, dispose: () => reconcile(root, []) };
}

function words(first) {
  const root = element("div", { className: classes(first.look), role: first.role ?? null });
  let shown = null;
  const update = ({ html }) => {
    if (html === shown) return;
    root.innerHTML = shown = html; // escaped in Python
    if (EXPLAINED.includes(first.look)) linkTerms(root);
  };
  return { root, update };
}

function button() {
  const root = element("button", { type: "button" });
  let shown = null;
  const update = (spec) => {
    if (spec.label !== shown) root.innerHTML = shown = spec.label; // escaped in Python
    Object.assign(root, { className: classes("button", spec.look), disabled: Boolean(spec.disabled) });
    Object.assign(root, { ariaPressed: spec.pressed ?? null, ariaExpanded: spec.expanded ?? null });
    root.onclick = () => {
      send(spec.event);
      if (spec.then_focus) root.closest("section").querySelector(`[data-key="${spec.then_focus}"]`)?.["focus"]();
    };
  };
  return { root, update };
}

function link() {
  const root = element("a");
  const update = (spec) => {
    setText(root, spec.label);
    Object.assign(root, { href: absolute(spec.href), ariaCurrent: spec.current ? "page" : null });
    root.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab or window
      event.preventDefault();
      send(spec.event);
    };
  };
  return { root, update };
}

function submenu({ label }) {
  const [opener, list] = [element("button", { type: "button", textContent: label }), element("div", { className: "wv-menu" })];
  const update = ({ children }) => {
    opener.ariaCurrent = children.some((child) => child.current) ? "true" : null;
    reconcile(list, children);
  };
  return { root: dropdown(opener, list), update };
}

// The file may hold what was typed just before the click, so it waits for Python to hear of that.
function downloadButton({ label, look }) {
  const root = element("button", { type: "button", className: classes("button", look), textContent: label });
  let isWanted = false;
  const update = (spec) => {
    const saveIfReady = () => {
      if (!isWanted || status().isBehind) return;
      isWanted = false;
      download(spec.name, new Blob([spec.text], { type: "text/plain" }));
    };
    root.onclick = () => {
      isWanted = true;
      saveIfReady();
    };
    saveIfReady();
  };
  return { root, update };
}

function code({ label }) {
  const text = element("code");
  const copier = element("button", { type: "button", className: "wv-button", textContent: `Copy the ${label}` });
  copier.onclick = () => {
    // Unlike navigator.clipboard, this also works over plain http, as in a classroom.
    getSelection().selectAllChildren(text);
    copier.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
  };
  const root = element("div", { className: "wv-code" }, element("pre", { tabIndex: 0 }, text), copier);
  const update = (spec) => {
    if (text.textContent !== spec.text) copier.textContent = `Copy the ${label}`;
    setText(text, spec.text);
  };
  return { root, update };
}

function dialog({ label, event }) {
  const [heading, body] = [element("h2", { id: newId(), textContent: label }), element("div", { className: "wv-stack" })];
  const closer = element("button", { type: "button", className: "wv-button wv-quiet", textContent: "Close" });
  const root = element("dialog", { className: "wv-dialog" }, element("header", {}, heading, closer), body);
  root.setAttribute("aria-labelledby", heading.id);
  const close = () => {
    root.close();
    send(event);
  };
  closer.onclick = root.oncancel = close;
  const update = (spec) => {
    reconcile(body, spec.children);
    if (!root.open && !isPending(event)) root.showModal();
  };
  const dispose = () => {
    reconcile(body, []);
    root.close(); // gives the focus back to the button that opened it
  };
  return { root, update, dispose };
}

const BUILDERS = { group, words, button, link, submenu, download: downloadButton, code, dialog, slider, board: () => ({ root: boardRoot }) };
Object.assign(BUILDERS, { menu, checks, toggle, box, answer, file, paste });

const drawn = new WeakMap(); // a parent's children, by type and key

/** Make the children of `parent` those of `specs`. What stays is not moved, so it keeps its focus. */
export function reconcile(parent, specs) {
  const before = drawn.get(parent) ?? new Map();
  const keys = specs.map(({ type, key }) => `${type} ${key}`);
  for (const [key, child] of before) {
    if (keys.includes(key)) continue;
    child.dispose?.();
    child.root.remove();
  }
  const children = specs.map((spec, at) => before.get(keys[at]) ?? BUILDERS[spec.type](spec));
  drawn.set(parent, new Map(children.map((child, at) => [keys[at], child])));
  children.forEach((child, at) => {
    if (parent.children[at] !== child.root) parent.insertBefore(child.root, parent.children[at] ?? null);
    child.root.dataset.key = specs[at].key;
    child.update?.(specs[at]);
  });
}
