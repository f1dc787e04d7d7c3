// The connection, and what arrives on it. The page asks for each frame, so it cannot fall behind.

import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { $, curtain, notify, showFrame, showStatus } from "./display.js";
import { Selection } from "./selection.js";

const socket = new WebSocket(new URL("socket", location).href.replace(/^http/, "ws"));
socket.binaryType = "arraybuffer";

function send(message) {
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(message instanceof Blob ? message : JSON.stringify(message));
}

let shown = null; // the number of the frame on the screen
let owed = false; // whether the next frame has yet to be asked for
let painted; // settles once the last frame has reached the screen

function askForNext() {
  if (!owed || selection.dragging) return;
  owed = false;
  send({ do: "next" });
}

const camera = new Camera(send);
const controls = new Controls(send, () => shown);
const selection = new Selection((box) => {
  if (box && shown !== null) {
    notify("Learning…", { seconds: 60 });
    send({ do: "teach", frame: shown, box });
  }
  askForNext();
});

const pictures = (frame) => [frame, frame.maps, ...frame.foci];

// A packet is the length of its JSON head, the head, and the JPEG pictures that the head lists.
async function unpack(packet) {
  let offset = 4 + new DataView(packet).getUint32(0);
  const frame = JSON.parse(new TextDecoder().decode(packet.slice(4, offset)));
  await Promise.all(pictures(frame).map(async (part) => {
    const jpeg = new Blob([new Uint8Array(packet, offset, part.bytes)]);
    offset += part.bytes;
    part.bitmap = await createImageBitmap(jpeg);
  }));
  return frame;
}

async function receiveFrame(packet) {
  const arrived = performance.now();
  const frame = await unpack(packet);
  if (!selection.dragging) { // the picture holds still under a drag
    showFrame(frame, frame.age * 1000 + performance.now() - arrived);
    shown = frame.number;
  }
  for (const part of pictures(frame)) part.bitmap.close();
  await painted; // so the page is one frame ahead of its screen at most, and a hidden one rests
  painted = new Promise(requestAnimationFrame);
  owed = true;
  askForNext();
}

const handlers = {
  state(state) {
    showStatus(state.status, state.source);
    controls.show(state);
    selection.enabled = Boolean(state.attention);
    camera.follow(state.camera);
  },
  notice: ({ text, error }) => notify(text, { error }),
  taken: () => camera.sendNext(),
};

socket.onopen = () => send({ do: "next" });
socket.onmessage = ({ data }) => {
  if (data instanceof ArrayBuffer) return receiveFrame(data);
  const message = JSON.parse(data);
  handlers[message.type](message);
};
// It never reconnects by itself: whoever took the port next would be handed the camera.
socket.onclose = ({ reason }) => {
  camera.stop();
  selection.enabled = false;
  $("aside").inert = true;
  showStatus(reason ? "Ended" : "Disconnected");
  if (reason) curtain(reason);
  else curtain("The connection to foveate was lost.", "Reconnect", () => location.reload());
};
