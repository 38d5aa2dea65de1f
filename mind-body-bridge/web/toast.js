// Says for a while, over the stage, why something could not be done.

import { byId, icon } from "./dom.js";

const TOAST_MS = 8000;

let timer = 0;

/** @param {string} text Empty takes the last one away. */
export function toast(text) {
  const node = byId("toast");
  node.replaceChildren(...(text ? [icon("🤷"), text] : []));
  clearTimeout(timer);
  timer = setTimeout(() => node.replaceChildren(), TOAST_MS);
}
