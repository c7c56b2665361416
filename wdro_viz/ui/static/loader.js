// Streamlit sends this file with every element, so it only hands over to modules that the browser caches.
const absolute = (path) => new URL(path, location.href).href;
window.wdroViz ??= {
  plotlyUrl: absolute("$PLOTLY/plotly.min.js"),
  main: import(absolute("$STATIC/main.js")),
};
window.wdroViz.plotly ??= new Promise((onload, onerror) =>
  document.head.append(Object.assign(document.createElement("script"), { src: window.wdroViz.plotlyUrl, onload, onerror })),
);
export default function (component) {
  window.wdroViz.main.then((main) => main.render(component));
}
