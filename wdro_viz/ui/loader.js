// Streamlit sends this file with every message, so it only hands over to modules that the browser caches.
const FILES = "$FILES";
const RETRY_MS = 1500;

// A browser remembers a module that failed to load, so each attempt uses a folder of another name.
async function load(parent, attempt = 0) {
  const folder = new URL(`${FILES}${attempt ? `-${attempt}` : ""}/`, location.href);
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("all.css", folder) });
  const styled = new Promise((onload, onerror) => document.head.append(Object.assign(sheet, { onload, onerror })));
  try {
    return (await Promise.all([import(new URL("ui/host.js", folder).href), styled]))[0];
  } catch {
    sheet.remove();
    parent.textContent = "Part of the app did not load. Trying again…";
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    return load(parent, attempt + 1);
  }
}

export default function (component) {
  window.wdroViz ??= { files: FILES, host: load(component.parentElement) };
  if (window.wdroViz.files !== FILES) location.reload(); // the server has come back as another version
  window.wdroViz.host.then((host) => host.render(component));
}
