// Helpers for building elements.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function iconButton(label, path, onclick = null) {
  const button = element("button", { type: "button", className: "wv-icon", title: label, ariaLabel: label, onclick });
  button.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
  return button;
}

// Writing the same text again would close an open menu, and drop a selection.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let lastId = 0;
export const newId = () => `wv-${++lastId}`;

/** A button that opens a list. The list closes on Escape, and when the pointer or the focus goes elsewhere. */
export function dropdown(opener, list) {
  const root = element("div", { className: "wv-dropdown" }, opener, list);
  const closeOutside = (event) => root.contains(event.target) || show(false);
  const show = (isOpen) => {
    list.hidden = !isOpen;
    opener.ariaExpanded = isOpen;
    for (const type of ["pointerdown", "focusin"]) document[isOpen ? "addEventListener" : "removeEventListener"](type, closeOutside);
  };
  const close = () => {
    opener.focus();
    show(false);
  };
  opener.onclick = () => show(list.hidden);
  list.addEventListener("click", ({ target }) => target.closest("a, button") && close());
  root.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  show(false);
  return root;
}

export const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));
