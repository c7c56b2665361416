// The host of a phone in a class: a light page, and one socket over which its answer goes on. See visit/phone.py.
import { absolute } from "../web/address.js";
import "../web/bare/page.js";
import { start } from "../web/main.js";
import { receive, refresh, status } from "../web/visit.js";
import { decode, inflate } from "../web/wire.js";

const HEARTBEAT_MS = 20_000;
const RECONNECT_MS = 500;

let socket = null;

async function hear({ packed, ...message }) {
  receive(packed ? { ...message, ...decode(await inflate(packed)) } : message);
}

function connect() {
  if (socket) Object.assign(socket, { onopen: null, onclose: null, onmessage: null }).close();
  socket = new WebSocket(absolute("class-socket").replace("http", "ws"));
  socket.onopen = refresh;
  socket.onclose = () => setTimeout(() => status().isLate || refresh(), RECONNECT_MS);
  socket.onmessage = ({ data }) => decode(data).forEach(hear);
}

// A phone that was locked may hold a socket that looks open and is dead, so one that stays silent is replaced.
start((request) => {
  if (!socket || socket.readyState > WebSocket.OPEN || request.attempt > 1) connect();
  else if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
});
refresh();
setInterval(() => status().isLate || refresh(), HEARTBEAT_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
