// "Recent foci": a still's scanpath, or a video's visits, each of which leads back to its moment.

import { $, clock, make, paint, write } from "./dom.js";
import { isRunning } from "./status.js";
import { goTo, isSeekable } from "./timeline.js";

const RECENT = 14; // more cards than any screen has room for
const SAME_VISIT = 0.5; // seconds between two frames, if the page is slow
const list = $("#foci");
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
  const covers = ({ visit }) =>
    visit?.thing === thing && visit.from - 1e-3 <= time && time <= visit.to + SAME_VISIT;
  let current = [...list.children].find(covers);
  if (focus && !current && !(aimedAt && isRunning())) {
    current = Object.assign(newCard(), { visit: { thing, from: time, to: time } });
    list.prepend(current);
    list.children[RECENT]?.remove();
  }
  if (current && time >= current.visit.to) {
    current.visit.to = time;
    fill(current, focus, isSeekable() ? clock(current.visit.from) : "");
  }
  for (const card of list.children) card.classList.toggle("current", card === current);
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
