// Keeps the whole site after one visit. publish.py puts `SITE` before this: its version, pages and other files.
/* global SITE */
const { scope } = self.registration;
const store = `wdro-viz ${scope} ${SITE.version}`;
const SLOW_MS = 3000;

async function keepAll() {
  // Files are named by their content, so the copies that the browser has just fetched will do.
  const files = SITE.files.map((path) => new Request(path, { cache: "force-cache" }));
  const pages = SITE.pages.map((path) => new Request(path, { cache: "no-cache" }));
  await (await caches.open(store)).addAll([...files, ...pages]);
  await self.skipWaiting();
}

// The version before stays, as a tab that is still open may need its files.
async function dropOlder() {
  const older = (await caches.keys()).filter((name) => name.startsWith(`wdro-viz ${scope} `) && name !== store);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

// A page comes from the network if it can, so that a site that was published again shows at once.
// It is asked for without its settings, which a host has no use for, and may find too long.
async function page(address) {
  const fresh = await fetch(address, { cache: "no-cache", signal: AbortSignal.timeout(SLOW_MS) }).then(async (response) => response.ok && new Response(await response.blob(), response)).catch(() => null);
  return fresh || (await caches.match(address, { cacheName: store })) || fetch(address);
}

self.addEventListener("install", (event) => event.waitUntil(keepAll()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlder()));
self.addEventListener("fetch", (event) => {
  const { origin, pathname, search } = new URL(event.request.url);
  const path = `./${(origin + pathname).slice(scope.length)}`.replace(/index\.html$/, "");
  if (!event.request.url.startsWith(scope)) return;
  if (SITE.pages.includes(path)) event.respondWith(page(path));
  else if (SITE.pages.includes(`${path}/`)) event.respondWith(Response.redirect(`${path}/${search}`));
  else if (path.startsWith("./files-")) event.respondWith(caches.match(path).then((found) => found ?? fetch(event.request)));
});
