// Settles how a person looks: the author's `appearance`, with the gaps filled from the seed and their id.

import { pick } from "./maths.js";

/** @import {Entity} from "./protocol.js" */

/** @type {Record<string, string>} */
const SKINS = {
  pale: "#ffe9da",
  fair: "#fbd3b0",
  tan: "#e8b183",
  olive: "#cfa070",
  brown: "#b0764c",
  dark: "#8d5b3c",
};

/** @type {Record<string, string>} */
const HAIR_COLOURS = {
  black: "#312b3a",
  brown: "#5c3622",
  fair: "#e6bb5c",
  red: "#c4572a",
  grey: "#a7a5b0",
  white: "#f4f1ee",
};

/** @type {Record<string, {leg: number, trunk: number, head: number, breadth: number, stoop: number}>} */
const AGES = {
  child: { leg: 17, trunk: 23, head: 0.8, breadth: 0.78, stoop: 0 },
  teen: { leg: 33, trunk: 30, head: 0.75, breadth: 0.86, stoop: 0 },
  adult: { leg: 32, trunk: 37, head: 0.78, breadth: 1, stoop: 0 },
  elder: { leg: 29, trunk: 35, head: 0.78, breadth: 1, stoop: 1 },
};

/** @type {Record<string, number>} */
const HEIGHTS = { short: 0.8, medium: 1, tall: 1.2 };

/** @type {Record<string, {shoulder: number, belly: number, hip: number, limb: number, jaw: number}>} */
const BUILDS = {
  thin: { shoulder: 11.5, belly: 10, hip: 10.5, limb: 5.2, jaw: 0.9 },
  medium: { shoulder: 14.5, belly: 15, hip: 14.5, limb: 7, jaw: 1 },
  stout: { shoulder: 17, belly: 25, hip: 21, limb: 8.5, jaw: 1.1 },
  burly: { shoulder: 25, belly: 22, hip: 18, limb: 11.5, jaw: 1.05 },
};

let seed = "";

/** @param {string} text The run's seed, which comes before any entity does. */
export function varyBy(text) {
  seed = text;
}

/** @type {(named: Record<string, string>, value: string) => string} */
const colour = (named, value) =>
  /^#[0-9a-f]{6}$/i.test(value) ? value : (named[value] ?? Object.values(named)[1]);

/**
 * The stage is not told anybody's age or pronoun, so chance gives only what could suit any adult.
 * @param {Entity} entity
 */
export function appearanceOf(entity) {
  const { appearance: given = {}, params = {} } = entity.bearing ?? {};
  /** @type {(key: string, choices: string) => string} */
  const choose = (key, choices) => given[key] ?? pick(choices.split(" "), `${seed} ${entity.id} ${key}`);
  const age = choose("age", "adult");
  // An author who has said anything would be surprised by a hat, and one who gave a size by a build.
  const isDescribed = Object.keys(given).length > 0;
  const isSized = (params.size ?? 100) !== 100 || (params.girth ?? 100) !== 100;
  const skin = choose("skin", Object.keys(SKINS).join(" "));
  const natural = skin === "brown" || skin === "dark" ? "black" : "black brown brown fair red";
  const grown = "jumper shirt coat jacket cardigan waistcoat overalls";
  return {
    age,
    height: choose("height", isSized ? "medium" : "short medium medium tall"),
    build: choose("build", isSized || age === "child" ? "medium" : "thin thin medium medium stout burly"),
    skin: colour(SKINS, skin),
    hair: choose("hair", "short short short curly curly wild"),
    hairColour: colour(HAIR_COLOURS, choose("hair_colour", age === "elder" ? "grey white" : natural)),
    hat: choose("hat", isDescribed ? "none" : "none none none none none none cap wool straw"),
    glasses: choose("glasses", isDescribed ? "none" : "none none none none none round square"),
    beard: choose("beard", "none"),
    clothes: choose("clothes", age === "child" ? "jumper shorts overalls" : grown),
    wears: choose("wears", "none"),
    carries: choose("carries", "none"),
  };
}

/** @typedef {ReturnType<typeof appearanceOf>} Appearance */

/**
 * A figure's proportions, in hundredths of a body height. Widths are from its middle, and `head` scales a
 * head whose radius is 24.
 * @param {Appearance} appearance
 */
export function frameOf({ age, height, build }) {
  const { leg, trunk, head, breadth, stoop } = AGES[age] ?? AGES.adult;
  const { shoulder, belly, hip, limb, jaw } = BUILDS[build] ?? BUILDS.medium;
  const tall = HEIGHTS[height] ?? 1;
  return {
    leg: leg * tall,
    trunk: trunk * tall,
    shoulder: shoulder * breadth,
    belly: belly * breadth,
    hip: hip * breadth,
    limb: limb * breadth,
    head,
    jaw,
    stoop,
    /** How far the middle of the head is above the shoulders. */
    neck: 21 * head - 6 * stoop,
  };
}

/** @typedef {ReturnType<typeof frameOf>} Frame */
