// A row of the characters' faces, to pick one from.

import { portrait } from "./body.js";
import { capital, html, set, sync } from "./dom.js";

/** @import {Scene} from "./scene.js" */

/** Any more than this are drawn small, with their names beneath. */
const FEW = 4;
/** Any more than this are a list of names, beside the face of the one who is picked. */
const MANY = 24;

/** @type {(row: HTMLElement, scene: Scene, picked: string, pick: (id: string) => void) => void} */
export function lineUp(row, scene, picked, pick) {
  const characters = scene.all().filter((entity) => entity.kind === "character" && entity.holder);
  const isListed = characters.length > MANY;
  row.classList.toggle("many", characters.length > FEW && !isListed);
  const ids = characters.map(({ id }) => id);
  sync(row, isListed ? ["", ...ids.filter((id) => id === picked)] : ids, String, (id) => {
    if (!id) return html("select", { "aria-label": "Character" });
    const button = html("button", { type: "button" });
    button.onclick = () => pick(id);
    return button;
  });
  const list = row.querySelector("select");
  if (list) {
    sync(list, ["", ...ids], String, (id) =>
      id
        ? html("option", { value: id }, capital(scene.name(id)))
        : html("option", { value: "", disabled: "" }, "Pick somebody"),
    );
    if (list.value !== picked) list.value = picked;
    list.onchange = () => pick(list.value);
  }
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
