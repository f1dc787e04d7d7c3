// The socket, and what to tell the user when it closes.

import { curtain } from "./messages.js";

const LOST = "The connection to foveate was lost.";
const DOWN = "foveate does not answer. If you start it again, open the new link that it prints.";
const RESTARTED = "foveate has been restarted, and has a new link. Open the one in its terminal.";

export const socket = new WebSocket(new URL("socket", location).href.replace(/^http/, "ws"));
socket.binaryType = "arraybuffer";

export function send(message) {
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(message instanceof Blob ? message : JSON.stringify(message));
}

export const set = (name, value) => send({ do: "set", name, value });

async function reconnect() {
  const answer = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (answer?.ok) location.reload();
  else if (answer?.status === 403) curtain("connection", RESTARTED);
  else curtain("connection", DOWN, "Reconnect", reconnect);
}

// It never reconnects by itself: whoever took the port next would be handed the camera.
socket.addEventListener("close", ({ reason }) => {
  if (reason) curtain("connection", `${reason} The next run prints a new link.`);
  else curtain("connection", LOST, "Reconnect", reconnect);
});
