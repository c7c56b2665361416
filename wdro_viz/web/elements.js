// Draws the elements of visit/elements.py. Each type is built once, and then updated in place from screen to screen.
import { absolute } from "./address.js";
import { root as boardRoot } from "./board.js";
import { download, element, newId, setText } from "./dom.js";
import { answer, box, checks, file, menu, paste, toggle } from "./fields.js";
import { slider } from "./slider.js";
import { isPending, send } from "./visit.js";

const classes = (...looks) => looks.filter(Boolean).map((look) => `wv-${look}`).join(" ");

function group(first) {
  const root = element(first.tag ?? "div", { role: first.role ?? null, ariaLabel: first.label ?? null });
  root.className = classes(first.look);
  if (first.live) root.ariaLive = "polite";
  return { root, update: (spec) => reconcile(root, spec.children), dispose: () => reconcile(root, []) };
}

function words(first) {
  const root = element("div", { className: classes(first.look), role: first.role ?? null });
  let shown = null;
  const update = ({ html }) => {
    if (html !== shown) root.innerHTML = shown = html; // escaped in Python
  };
  return { root, update };
}

function button() {
  const root = element("button", { type: "button" });
  const update = (spec) => {
    setText(root, spec.label);
    Object.assign(root, { className: classes("button", spec.look), disabled: Boolean(spec.disabled) });
    Object.assign(root, { ariaPressed: spec.pressed ?? null, ariaExpanded: spec.expanded ?? null });
    root.onclick = () => {
      send(spec.event);
      if (spec.then_focus) root.closest("section").querySelector(`[data-key="${spec.then_focus}"]`)["focus"]();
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

function downloadButton({ label, name, text }) {
  const onclick = () => download(name, new Blob([text], { type: "text/plain" }));
  return { root: element("button", { type: "button", className: "wv-button", textContent: label, onclick }) };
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

const BUILDERS = { group, words, button, link, download: downloadButton, code, dialog, slider, board: () => ({ root: boardRoot }) };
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
