// Says for a while, over the stage, why something could not be done.

import { byId, icon } from "./dom.js";

const NOTE_MS = 8000;

let timer = 0;

/** @param {string} text Empty takes the last one away. */
export function note(text) {
  const node = byId("note");
  node.replaceChildren(...(text ? [icon("🤷"), text] : []));
  clearTimeout(timer);
  timer = setTimeout(() => node.replaceChildren(), NOTE_MS);
}
