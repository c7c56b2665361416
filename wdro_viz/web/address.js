// The address bar is an output. A link is read only on arrival, and on Back or Forward.
import { send } from "./visit.js";

const LEAST_GAP_MS = 100; // browsers ignore a page that writes its history too often
const ONE_EDIT_MS = 1000; // changes to one control within this time share an entry in the history

const home = new URL(".", document.baseURI);
const embedding = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("embed"));
let timer = 0;
let last = { at: -Infinity, cause: "" };

export const isEmbedded = embedding.length > 0;
export const absolute = (link) => new URL(link, home).href;
export const isWriting = () => timer !== 0;

/** The event that opens the address. On a published site a page is a folder. */
export const opening = () => ({ type: "open", page: location.pathname.slice(home.pathname.length).split("/")[0], query: location.search.slice(1) });

export function followHistory() {
  const open = (event) => {
    event.stopImmediatePropagation(); // the host must not turn the page too
    clearTimeout(timer);
    timer = 0;
    send(opening());
  };
  addEventListener("popstate", open, { capture: true });
}

/** Show the link of the screen that `event` led to. With no event, the link is the one that the visit opened. */
export function writeAddress(link, event, done) {
  clearTimeout(timer);
  timer = 0;
  const address = absolute(link) + (isEmbedded ? `&${new URLSearchParams(embedding)}` : "");
  if (address === location.href) return;
  const write = () => {
    const cause = event?.type === "set" && event.name !== "section" ? event.name : "";
    const isSameEdit = cause !== "" && cause === last.cause && performance.now() - last.at < ONE_EDIT_MS;
    const method = !event || event.type === "open" || isSameEdit ? "replaceState" : "pushState";
    History.prototype[method].call(history, null, "", address);
    [timer, last] = [0, { at: performance.now(), cause }];
    done();
  };
  const wait = last.at + LEAST_GAP_MS - performance.now();
  if (wait > 0) timer = setTimeout(write, wait);
  else write();
}
