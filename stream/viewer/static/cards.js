// "Recent foci": a still's scanpath, or a video's visits, each of which leads back to its moment.

import { $, clock, make, paint, write } from "./dom.js";
import { isRunning } from "./status.js";
import { goTo, isSeekable } from "./timeline.js";

const RECENT = 14; // more cards than any screen has room for
const UNSEEN = 0.3; // seconds at either end of a visit that a slow page may have skipped
const list = $("#foci");
let last = null; // the card of the frame before
let newest = -Infinity; // the time of the latest frame so far
let aimedAt = false; // the cards hold still under a mouse, or none could be hit

list.onpointerenter = ({ pointerType }) => (aimedAt = pointerType === "mouse" && isSeekable());
list.onpointerleave = () => (aimedAt = false);

export function showCards({ foci, still, time }) {
  write($("#recent h2"), still ? "Scanpath" : "Recent foci");
  if (still) {
    list.replaceChildren(...foci.map((focus, n) => fill(newCard(), focus, String(n + 1))));
    return;
  }
  const [focus] = foci;
  const thing = focus && `${focus.id} ${focus.target}`;
  const covering = (slack) => [...list.children].find(({ visit }) =>
    visit?.thing === thing && visit.from - slack <= time && time <= visit.to + slack);
  const goesOn = last?.visit.thing === thing && time > last.visit.to &&
    (isRunning() || time < last.visit.to + UNSEEN);
  let current = covering(1e-3) ?? (goesOn ? last : time <= newest ? covering(UNSEEN) : null);
  if (focus && !current && !(aimedAt && isRunning())) {
    if (last?.visit.from === time) last.remove(); // a held frame's former answer
    current = Object.assign(newCard(), { visit: { thing, from: time, to: time } });
    list.prepend(current);
    list.children[RECENT]?.remove();
  }
  if (current && time >= current.visit.to) {
    current.visit.to = time;
    fill(current, focus, isSeekable() ? clock(current.visit.from) : "");
  }
  for (const card of list.children) card.classList.toggle("current", card === current);
  last = current;
  newest = Math.max(newest, time);
}

function newCard() {
  const card = make("li");
  const button = make("button", { disabled: !isSeekable() });
  if (isSeekable()) button.title = "Go to this moment";
  button.onclick = () => goTo(card.visit.from);
  card.appendChild(button).append(make("canvas"), make("small"), make("span"));
  return card;
}

function fill(card, { bitmap, cause, target }, badge) {
  const [canvas, small, span] = card.firstChild.children;
  paint(canvas, bitmap);
  write(small, badge);
  write(span, target ?? cause);
  card.classList.toggle("match", target !== null);
  return card;
}
