// Streamlit as the host of a visit: one element holds the app and carries its requests, and others bring messages.
import { absolute } from "../web/address.js";
import { root, setDark, start } from "../web/main.js";
import { isIdle, receive, refresh } from "../web/visit.js";
import { decode } from "../web/wire.js";

const NEWS_MS = 400;

let post = null;
const waiting = []; // Streamlit may draw a message's element before the app's own

// The address belongs to the visit. Streamlit would keep putting back the page that the visit arrived at.
history.pushState = history.replaceState = () => {};

const app = document.querySelector(".stApp");
const followTheme = () => setDark(Number(getComputedStyle(app).color.match(/[\d.]+/g)[1]) > 128);
new MutationObserver(followTheme).observe(app, { attributeFilter: ["class"] });
followTheme();

// Streamlit's dialog about a lost connection would block the controls, which work without one.
const dismiss = () => {
  const dialog = document.querySelector('[data-testid="stDialog"]');
  if (dialog?.textContent.includes("Connection error")) dialog.querySelector('[aria-label="Close"]')?.["click"]();
};
new MutationObserver(dismiss).observe(document.body, { childList: true });

// Only its own browser can start a Streamlit run, so the teacher's looks out for new votes.
(async function followVotes(seen) {
  const isWatching = root.querySelector(".wv-room, .wv-desk");
  const news = isWatching ? await fetch(absolute("class-news")).then((reply) => reply.text()).catch(() => seen) : seen;
  const isDue = news !== seen && isIdle();
  if (isDue) refresh();
  setTimeout(followVotes, NEWS_MS, isDue ? news : seen);
})("");

start((request) => post("request", request));

export function render({ data, parentElement, setStateValue }) {
  const message = decode(new TextDecoder().decode(data));
  if (message.kind === "mount") {
    post = setStateValue;
    if (root.parentNode !== parentElement) parentElement.replaceChildren(root);
  } else {
    waiting.push(message);
  }
  while (post && waiting.length) receive(waiting.shift());
}
