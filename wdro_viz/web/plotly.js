// Loads plotly.js, and tries again for as long as that fails.
import { element } from "./dom.js";

const RETRY_MS = 1500;

export const plotlyUrl = new URL("../plotly/plotly.min.js", import.meta.url).href;

export const plotlyLoaded = new Promise(function load(onload) {
  const onerror = () => {
    script.remove();
    setTimeout(() => load(onload), RETRY_MS);
  };
  const script = element("script", { src: plotlyUrl, onload, onerror });
  document.head.append(script);
});
