// Everything that the page shows. Text is only ever set as text, never as HTML.

export const $ = (selector) => document.querySelector(selector);

const RECENT = 10; // more cards than any screen has room for
const STATS_EVERY = 500; // ms; figures that change faster cannot be read

let statsShown = -Infinity;
let noticeTimer;
let started = false;

// The bitmap may be a stack of pictures, of which one is painted.
function paint(canvas, bitmap, index = 0, count = 1) {
  const height = bitmap.height / count;
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
  if (canvas.height !== height) canvas.height = height;
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, -index * height);
}

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function newCard() {
  const card = document.createElement("li");
  card.append(document.createElement("canvas"), document.createElement("span"));
  return card;
}

function fillCard(card, caption, ...picture) {
  paint(card.firstChild, ...picture);
  write(card.lastChild, caption);
}

function resize(list, length) {
  while (list.children.length > length) list.lastChild.remove();
  while (list.children.length < length) list.append(newCard());
}

function showMaps({ maps: { names, bitmap }, foci }) {
  resize($("#maps"), names.length);
  names.forEach((name, index) => {
    const card = $("#maps").children[index];
    fillCard(card, name, bitmap, index, names.length);
    card.classList.toggle("cause", name === foci[0]?.cause);
  });
}

// A still sends its whole scanpath. A video sends its current focus, which pushes the rest down.
function showFoci({ foci, still }) {
  const list = $("#foci");
  if (still) resize(list, foci.length);
  else if (foci.length && list.firstChild?.dataset.id !== String(foci[0].id)) {
    list.prepend(list.children.length < RECENT ? newCard() : list.lastChild);
  }
  foci.forEach(({ id, cause, target, bitmap }, index) => {
    const card = list.children[index];
    fillCard(card, target ?? cause, bitmap);
    card.dataset.id = id;
    card.classList.toggle("match", target !== null);
  });
}

export function showFrame(frame, latency) {
  paint($("#picture"), frame.bitmap);
  $("#picture").dataset.frame = frame.number;
  $("main").style.setProperty("--aspect", frame.bitmap.width / frame.bitmap.height);
  showMaps(frame);
  showFoci(frame);
  write($("#found"), frame.found === null ? "" : frame.found ? "In view" : "Not in view");
  $("#found").classList.toggle("yes", frame.found === true);
  if (performance.now() - statsShown > STATS_EVERY) {
    statsShown = performance.now();
    write($("#rate"), frame.rate?.toFixed(0) ?? "–");
    write($("#latency"), frame.still ? "–" : latency.toFixed(0));
    write($("#dropped"), String(frame.dropped ?? "–"));
  }
  if (!started && $("#curtain button").hidden) curtain(null);
  started = true;
}

export function showStatus(status, source) {
  write($("#status"), status);
  $("#status").classList.toggle("running", status === "Live" || status === "Playing");
  if (source) {
    write($("#source"), source);
    document.title = `${source} · foveate`;
  }
}

// A message over the picture that stays, with a button if there is something to do about it.
export function curtain(text, label, action) {
  $("#curtain").hidden = !text;
  write($("#curtain p"), text ?? "");
  Object.assign($("#curtain button"), { hidden: !label, textContent: label, onclick: action });
}

export function notify(text, { error = false, seconds = error ? 8 : 3 } = {}) {
  Object.assign($("#notice"), { hidden: false, textContent: text });
  $("#notice").classList.toggle("error", error);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("#notice").hidden = true), seconds * 1000);
}
