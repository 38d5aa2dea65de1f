// A row of the characters' faces, to pick one from.

import { portrait } from "./body.js";
import { html, set, sync } from "./dom.js";

/** @import {Scene} from "./scene.js" */

/** Any more than this are drawn small, with their names beneath. */
const FEW = 4;

/** @type {(row: HTMLElement, scene: Scene, picked: string, pick: (id: string) => void) => void} */
export function lineUp(row, scene, picked, pick) {
  const characters = scene.all().filter((entity) => entity.kind === "character" && entity.holder);
  row.classList.toggle("many", characters.length > FEW);
  sync(
    row,
    characters,
    ({ id }) => id,
    ({ id }) => {
      const button = html("button", { type: "button" });
      button.onclick = () => pick(id);
      return button;
    },
  );
  for (const button of row.querySelectorAll("button")) {
    const entity = scene.get(button.dataset.key ?? "");
    if (!entity) continue;
    set(button, { "aria-pressed": String(entity.id === picked), title: entity.name });
    const likeness = JSON.stringify([entity.name, entity.colour, entity.picture, entity.bearing]);
    if (button.dataset.likeness === likeness) continue;
    button.dataset.likeness = likeness;
    button.replaceChildren(portrait(entity), html("span", {}, entity.name));
  }
}
