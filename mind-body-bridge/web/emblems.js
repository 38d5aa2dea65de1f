// Finds a picture for a spot or a thing: the pack's own, a drawing, its icon, or a made-up marker.

import { colourOf } from "./body.js";
import { html, svg, title } from "./dom.js";
import { drawPiece, hueOf, pieceOf } from "./furniture.js";
import { blend } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

const NOUNS = `🗺️ map chart|🪔 lamp lantern|🕯️ candle|🔑 key|📖 book catalogue recipe diary|📜 scroll note letter
  |🖼️ painting portrait picture|🚪 door gate|🧱 wall|👁️ eye|✨ star|⚰️ sarcophagus coffin|🪲 scarab beetle
  |🔥 oven fire stove|🍞 bread loaf|🌾 flour|🏺 jug jar vase urn|🥣 dough bowl soup|☂️ umbrella|🎩 hat|🔔 bell
  |🪑 chair armchair bench|📦 box crate chest|🪙 coin|🍷 wine port|☕ cup coffee tea|🍰 cake|🍎 apple|🐻 bear
  |⚽ ball|🌳 tree|🕰️ clock|🔭 telescope|♟️ chess_table|⭕ noughts_board|🧺 basket|🪢 rope|🪞 mirror|🛏️ bed|🗿 statue`;

const GUESSES = new Map(
  NOUNS.split("|").flatMap((entry) => {
    const [emoji, ...nouns] = entry.trim().split(" ");
    return nouns.map((noun) => [noun, emoji]);
  }),
);

/** @param {Entity} entity Its emoji, or nothing. */
export function emojiOf(entity) {
  // Only the head noun counts: a "map case" is not a map.
  const head = entity.name.toLowerCase().split(" of ")[0].split(" ").at(-1) ?? "";
  const nouns = [head, entity.id, ...entity.classes].flatMap((noun) => [noun, noun.replace(/s$/, "")]);
  return entity.icon || nouns.map((noun) => GUESSES.get(noun)).find(Boolean);
}

/** @type {(entity: Entity) => HTMLElement} It is one em high. */
export function emblem(entity) {
  const picture = entity.picture && html("img", { src: entity.picture, alt: "" });
  const node = html("span", { class: "emblem", "aria-hidden": "true" }, picture || drawn(entity));
  if (picture) picture.onerror = () => picture.replaceWith(drawn(entity));
  return node;
}

/** @param {Entity} entity */
function drawn(entity) {
  const piece = entity.kind === "place" ? undefined : pieceOf(entity);
  return piece
    ? drawPiece(piece, { colour: hueOf(entity), facts: entity.facts })
    : emojiOf(entity) || marker(entity);
}

/** @param {Entity} entity A toy block with its initial on it. */
function marker(entity) {
  const colour = hueOf(entity) ?? colourOf(entity);
  const edge = { stroke: blend(colour, "#2a1840", 0.55), "stroke-width": 1.4, "stroke-linejoin": "round" };
  const letter = { x: 17, y: 33, "text-anchor": "middle", "font-size": 20, "font-weight": 800 };
  return svg(
    "svg",
    { viewBox: "0 0 40 40" },
    svg("path", { d: "M4 13L12 6H37L30 13Z", fill: blend(colour, "#ffffff", 0.6), ...edge }),
    svg("path", { d: "M30 13L37 6V31L30 39Z", fill: blend(colour, "#2a1840", 0.2), ...edge }),
    svg("path", { d: "M4 13H30V39H4Z", fill: blend(colour, "#ffffff", 0.25), ...edge }),
    svg("text", { ...letter, fill: "#33243a" }, [...title(entity.name)][0] ?? ""),
  );
}
