// A frame from the wire to the screen: the picture, its crop, and each cue's map.

import { $, make, paint, place, write } from "./dom.js";

const MEANINGS = {
  attention: "All the cues together",
  semantic: "Faces, text and objects that people look at",
  intensity: "Lighter or darker than its surroundings",
  color: "Of another color than its surroundings",
  orientation: "At another angle than its surroundings",
  motion: "Moving, apart from the camera",
  flicker: "Changing in one place",
  "top-down": "Like the target",
  novelty: "Unknown to the memory",
};

const pictures = (frame) => [frame, frame.maps, ...frame.foci];

// A packet is the length of its JSON head, the head, and the JPEG pictures that the head lists.
export async function unpack(packet) {
  let offset = 4 + new DataView(packet).getUint32(0);
  const frame = JSON.parse(new TextDecoder().decode(packet.slice(4, offset)));
  await Promise.all(pictures(frame).map(async (part) => {
    const jpeg = new Blob([new Uint8Array(packet, offset, part.bytes)]);
    offset += part.bytes;
    part.bitmap = await createImageBitmap(jpeg);
  }));
  return frame;
}

export function release(frame) {
  for (const part of pictures(frame)) part.bitmap.close();
}

export function showPicture(frame) {
  paint($("#picture"), frame.bitmap);
  Object.assign($("#picture").dataset, { frame: frame.number, time: frame.time });
  document.body.style.setProperty("--aspect", frame.bitmap.width / frame.bitmap.height);
  $("#crop").hidden = !frame.crop;
  if (frame.crop) place($("#crop"), frame.crop);
  showMaps(frame);
}

function showMaps({ maps: { names, bitmap }, foci }) {
  const list = $("#maps");
  while (list.children.length > names.length) list.lastChild.remove();
  while (list.children.length < names.length) {
    list.appendChild(make("li")).append(make("canvas"), make("span"));
  }
  names.forEach((name, index) => {
    const card = list.children[index];
    paint(card.firstChild, bitmap, index, names.length);
    write(card.lastChild, name);
    card.title = MEANINGS[name] ?? "";
    card.classList.toggle("cause", name === foci[0]?.cause);
  });
}
