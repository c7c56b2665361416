// The controls that hold a value. Each shows the user's own until Python has applied it.
import { element, newId, setText } from "./dom.js";
import { hold, isPending, offer, release, send } from "./visit.js";

const KEYPAD = [..."1234567890.−/%⌫"];
const PASTE_PAUSE_MS = 300;

function labelled(input, { label, help = "", look = "" }, ...below) {
  input.id = newId();
  const caption = element("label", { htmlFor: input.id, textContent: label, title: help });
  return element("div", { className: `wv-field ${look && `wv-${look}`}` }, caption, input, ...below);
}

export function menu(first) {
  const select = element("select");
  let listed = "";
  const update = ({ options, value, event }) => {
    select.onchange = () => send({ ...event, value: select.value });
    if (isPending(event)) return;
    if (listed !== (listed = JSON.stringify(options))) select.replaceChildren(...options.map(([key, text]) => new Option(text, key)));
    if (select.value !== value) select.value = value;
  };
  return { root: labelled(select, first), update };
}

export function checks({ label }) {
  const list = element("div");
  const root = element("fieldset", { className: "wv-checks" }, element("legend", { textContent: label }), list);
  const inputs = () => [...list.querySelectorAll("input")];
  let listed = "";
  const update = ({ options, value, event }) => {
    list.onchange = () => send({ ...event, value: inputs().filter((input) => input.checked).map((input) => input.value) });
    if (isPending(event)) return;
    if (listed !== (listed = JSON.stringify(options))) {
      list.replaceChildren(...options.map(([key, text]) => element("label", {}, element("input", { type: "checkbox", value: key }), text)));
    }
    for (const input of inputs()) input.checked = value.includes(input.value);
  };
  return { root, update };
}

export function toggle({ label, help, event }) {
  const input = element("input", { type: "checkbox" });
  input.onchange = () => send({ ...event, value: input.checked });
  const update = ({ value }) => {
    if (!isPending(event)) input.checked = value;
  };
  return { root: element("label", { className: "wv-toggle", title: help }, input, label), update };
}

// Text is sent when the box is left, and before any other event. Until then no screen overwrites it.
function typing(input, event, valueOf = () => input.value) {
  let isDirty = false;
  const commit = () => {
    if (!isDirty) return;
    isDirty = false;
    input.classList.remove("wv-dirty");
    release(commit);
    send({ ...event(), value: valueOf() });
  };
  const touch = () => {
    isDirty = true;
    input.classList.add("wv-dirty");
    hold(commit);
  };
  input.addEventListener("input", touch);
  input.addEventListener("change", commit);
  input.addEventListener("blur", commit);
  const show = (value) => {
    if (!isDirty && !isPending(event()) && input.value !== value) input.value = value;
  };
  return { commit, touch, show };
}

export function box(first) {
  const isLong = first.form === "lines";
  const input = isLong ? element("textarea", { rows: 3 }) : element("input", { type: first.form, step: "any" });
  const fault = element("div", { className: "wv-notice", role: "alert", id: newId() });
  const hint = element("small", { textContent: `Press ${isLong ? "Ctrl+Enter" : "Enter"}, or leave the box, to apply` });
  const { commit, show } = typing(input, () => first.event);
  Object.assign(input, { spellcheck: false, autocomplete: "off", title: first.help ?? "" });
  input.setAttribute("aria-describedby", fault.id);
  input.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (!isLong || ctrlKey || metaKey)) commit();
  };
  const update = ({ value, error = "", placeholder }) => {
    show(value);
    setText(fault, error);
    Object.assign(input, { placeholder, ariaInvalid: Boolean(error) });
  };
  return { root: labelled(input, first, hint, fault), update, dispose: commit };
}

// An exercise's answer. The keypad is for those with a pointer and no keyboard.
export function answer({ label, event, submit, value }) {
  const input = element("input", { type: "text", value, ariaLabel: label, placeholder: "a number, fraction or %", autocomplete: "off" });
  // A vote that is half typed must not count, so it waits for its button.
  const typed = submit ? null : typing(input, () => event);
  const finish = () => send(submit ? { ...event, value: input.value } : { type: "lesson-forward" });
  input.onkeydown = (press) => {
    if (press.key !== "Enter") return;
    press.preventDefault();
    finish();
  };
  const keypad = element("span", { className: "wv-keypad", role: "group", ariaLabel: "Keypad" });
  for (const key of KEYPAD) {
    const onclick = () => {
      input.value = key === "⌫" ? input.value.slice(0, -1) : input.value + key;
      typed?.touch();
      typed?.commit();
    };
    keypad.append(element("button", { type: "button", className: "wv-button", tabIndex: -1, textContent: key, onclick }));
  }
  const root = element("span", { className: "wv-answer" }, input, keypad);
  if (submit) root.append(element("button", { type: "button", className: "wv-button wv-primary", textContent: submit, onclick: finish }));
  let isNew = true;
  const update = (spec) => {
    typed?.show(spec.value);
    if (isNew && !matchMedia("(pointer: coarse)").matches) input.focus();
    isNew = false;
  };
  return { root, update, dispose: typed?.commit };
}

export function file(first) {
  const input = element("input", { type: "file" });
  input.onchange = async () => {
    const [chosen] = input.files;
    if (!chosen) return;
    // Python refuses a file that is too large from its size alone.
    const bytes = chosen.size > first.most ? new Uint8Array() : new Uint8Array(await chosen.arrayBuffer());
    input.value = ""; // so that the same file can be chosen again once it is mended
    send({ ...first.event, value: offer(chosen.name, bytes, chosen.size) });
  };
  const root = labelled(input, { ...first, look: "file" }, element("span", { textContent: "Choose a file, or drop it here" }));
  return { root };
}

export function paste(first) {
  const input = element("textarea", { rows: 3, spellcheck: false, wrap: "off" });
  const asFile = () => (input.value.trim() ? offer("", new TextEncoder().encode(input.value)) : null);
  const { commit, show } = typing(input, () => first.event, asFile);
  let timer = 0;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(commit, PASTE_PAUSE_MS);
  });
  const update = ({ replaced }) => {
    if (replaced) show("");
  };
  return { root: labelled(input, first), update, dispose: commit };
}
