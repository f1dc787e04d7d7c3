// Joins the parts. The page asks for each frame, so it cannot fall behind.

import { Camera } from "./camera.js";
import { showCards } from "./cards.js";
import { send, socket } from "./connection.js";
import { showControls } from "./controls.js";
import { $ } from "./dom.js";
import "./keys.js";
import { notify } from "./messages.js";
import { release, showPicture, unpack } from "./picture.js";
import { Selection } from "./selection.js";
import { showShelf } from "./shelf.js";
import { showFigures, showState } from "./status.js";
import { showSwatches } from "./swatches.js";
import { showTime, showTimeline } from "./timeline.js";

let state = null;
let shown = null; // the number of the frame on the screen
let owed = false; // whether the next frame has yet to be asked for
let painted; // settles once the last frame has reached the screen
let withheld = null; // what came during a drag

const camera = new Camera(send);
const selection = new Selection((box) => {
  if (box && shown !== null) learn({ do: "teach", frame: shown, box });
  if (withheld) show(withheld);
  withheld = null;
  askForNext();
});

function learn(order) {
  const first = state.attention.loaded ? "" : " The first lesson takes a few seconds longer.";
  notify(`Learning…${first}`, { seconds: 0 });
  send(order);
}

function askForNext() {
  if (!owed || selection.dragging) return;
  owed = false;
  send({ do: "next" });
}

function show(frame, latency) {
  showPicture(frame);
  showTime(frame.time);
  showFigures(latency ? frame : { ...frame, age: null }, latency);
  showCards(frame);
  shown = frame.number;
  release(frame);
}

async function receiveFrame(packet) {
  const arrived = performance.now();
  const frame = await unpack(packet);
  if (selection.dragging) withheld = frame; // the picture holds still under a drag
  else show(frame, frame.age * 1000 + performance.now() - arrived);
  await painted; // so the page is one frame ahead of its screen at most, and a hidden one rests
  painted = new Promise(requestAnimationFrame);
  owed = true;
  askForNext();
}

// A control that the user has moved goes back, if its change was refused.
function showAll() {
  showState(state);
  showTimeline(state);
  showControls(state);
  if (state.attention) {
    showSwatches(state.attention);
    showShelf(state.attention.shelf);
  }
  selection.enabled = Boolean(state.attention);
  document.body.classList.toggle("steerable", selection.enabled);
  document.body.classList.toggle("loaded", Boolean(state.attention?.loaded));
}

const handlers = {
  state(message) {
    state = message;
    showAll();
    camera.follow(state.camera);
  },
  notice({ text, error }) {
    notify(text, { error });
    showAll();
  },
  lesson({ text, error }) {
    if (!error) return notify(text);
    const remedy = text.includes("only its color") && {
      label: "Teach its color",
      action: () => learn({ do: "teach-color" }),
    };
    notify(`Nothing was taught, because ${text}`, { error, ...remedy });
  },
  taken: () => camera.sendNext(),
};

socket.onopen = () => send({ do: "next" });
socket.onmessage = ({ data }) => {
  if (data instanceof ArrayBuffer) return receiveFrame(data);
  const message = JSON.parse(data);
  handlers[message.type](message);
};
socket.onclose = ({ reason }) => {
  camera.stop();
  selection.enabled = false;
  for (const part of ["aside", "#transport", "#legend", "#recent", "#caption"]) $(part).inert = true;
  showState({ status: reason ? "Closed" : "Disconnected" });
};
