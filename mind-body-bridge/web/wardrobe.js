// What a figure can wear and carry, as pieces of drawing.

/** @import {Piece} from "./pieces.js" */

const WHITE = "#fffaf0";
const BRASS = "#f2c64b";
const WOOD = "#96653c";
const LEATHER = "#7d5134";
const STEEL = "#aab2c0";
const RED = "#dd3f4a";

// Clothes are cut for one pattern and then fitted: x is from -20 to 20, and y is 0 at the shoulders, 40 at
// the hips and 70 on the ground. Fitting moves each pair of numbers, so use only M, L, Q, C and Z.
const UPPER =
  "M20 36C20 32 20 30 20 26C20 20 20 16 20 10Q19 -1 0 -1Q-19 -1 -20 10C-20 16 -20 20 -20 26C-20 30 -20 32 -20 36";
const TOP = `${UPPER}L-20 41Q0 46 20 41Z`;

/** @type {(hem: number, flare: number) => string} */
const gown = (hem, flare) => `${UPPER}L${-flare} ${hem}Q0 ${hem + 5} ${flare} ${hem}Z`;

/** @type {(paint: string, x: number, ...ys: number[]) => Piece} */
const buttons = (paint, x, ...ys) => [paint, ys.map((y) => `M${x} ${y}L${x} ${y}`).join(""), 2.8];

/** @type {Piece} */
const COLLAR = [WHITE, "M0 3L-6 9L-11 0ZM0 3L6 9L11 0Z"];
/** @type {Piece} */
const SHIRT_FRONT = [WHITE, "M-9 0L0 21L9 0Z"];
/** @type {Piece} */
const TIE = [RED, "M-2 3L2 3L1 7L4 20L0 25L-4 20L-1 7Z"];
/** @type {Piece} */
const LAPELS = ["dark", "M-9 0L-14 8L0 24L14 8L9 0L0 21Z"];
const APRON = "M-10 9L10 9L12 25L17 27L20 58Q0 62 -20 58L-17 27L-12 25Z";
const APRON_STRINGS = "M-9 9L-7 0M9 9L7 0M-20 27Q0 30 20 27";
const APRON_POCKET = "M-8 37L8 37L7 46L-7 46Z";

/**
 * `sleeves` and `legs` are a paint, how much of the limb it covers, and what shows beyond that.
 * @typedef {[paint: string, share?: number, beyond?: string]} Cover
 * @typedef {{sleeves?: Cover, legs?: Cover, pieces: Piece[]}} Outfit
 * @type {Record<string, Outfit>}
 */
export const CLOTHES = {
  jumper: {
    pieces: [
      ["cloth", TOP],
      ["light", "M-18 19Q0 23 18 19M-18 29Q0 33 18 29", 3],
    ],
  },
  shirt: {
    sleeves: ["cloth", 0.55],
    pieces: [["cloth", TOP], ["dark", "M0 4L0 42M7 16L14 16", 1], buttons(WHITE, 0, 14, 23, 32), COLLAR],
  },
  cardigan: {
    pieces: [
      ["cloth", gown(45, 21)],
      SHIRT_FRONT,
      ["dark", "M-9 0L0 21L9 0M0 21L0 47M-16 35L-8 35M8 35L16 35", 1.8],
      buttons(WHITE, 0, 25, 32, 39),
    ],
  },
  jacket: {
    pieces: [
      ["cloth", gown(44, 21)],
      [WHITE, "M-6 0L-4 45L4 45L6 0Z"],
      ["dark", "M-6 0L-14 7L-5 17ZM6 0L14 7L5 17ZM-17 32L-9 32L-9 35L-17 35ZM17 32L9 32L9 35L17 35Z"],
    ],
  },
  dress: {
    sleeves: ["cloth", 0.35],
    legs: ["skin"],
    pieces: [
      ["cloth", gown(56, 31)],
      ["skin", "M-9 0Q0 15 9 0Z"],
      ["light", "M-19 27Q0 31 19 27M-27 53Q0 58 27 53", 3],
    ],
  },
  suit: {
    legs: ["dark"],
    pieces: [["cloth", gown(45, 21)], SHIRT_FRONT, TIE, LAPELS, buttons("dark", 0, 29, 36)],
  },
  waistcoat: {
    sleeves: [WHITE],
    pieces: [
      ["cloth", `${UPPER}L-19 41L-7 46L0 40L7 46L19 41Z`],
      [WHITE, "M-9 0L0 15L9 0Z"],
      buttons(BRASS, 0, 19, 25, 31, 37),
      [BRASS, "M0 31Q7 37 13 29", 1],
    ],
  },
  apron: {
    sleeves: ["cloth", 0.35],
    pieces: [
      ["cloth", TOP],
      [WHITE, APRON],
      ["#d9cdb8", APRON_STRINGS, 1.8],
      ["light", APRON_POCKET],
    ],
  },
  leather_apron: {
    sleeves: ["cloth", 0.3],
    pieces: [
      ["cloth", TOP],
      [LEATHER, APRON],
      ["#4d3020", APRON_STRINGS, 2],
      [WOOD, APRON_POCKET],
      buttons(BRASS, -7, 12),
      buttons(BRASS, 7, 12),
    ],
  },
  overalls: {
    sleeves: [WHITE],
    legs: ["cloth"],
    pieces: [
      [WHITE, TOP],
      ["cloth", "M-14 1L-9 0L-7 14L7 14L9 0L14 1L12 25L20 28L20 42Q0 47 -20 42L-20 28L-12 25Z"],
      ["dark", "M-6 21L6 21L5 29L-5 29Z"],
      buttons(BRASS, -9, 15),
      buttons(BRASS, 9, 15),
    ],
  },
  shawl: {
    sleeves: ["dark"],
    pieces: [
      ["dark", gown(63, 26)],
      ["light", "M0 -2Q-24 -3 -26 18L0 38L26 18Q24 -3 0 -2Z"],
      ["cloth", "M-23 13L0 31L23 13M-9 0L0 14L9 0", 1.6],
      ["light", "M-20 23L-21 29M-14 27L-15 33M-8 32L-8 38M0 37L0 43M8 32L8 38M14 27L15 33M20 23L21 29", 1.8],
      buttons(BRASS, 0, 14),
    ],
  },
  coat: {
    pieces: [
      ["cloth", gown(56, 24)],
      ["dark", "M0 10L0 58M-18 39L-10 41M18 39L10 41", 1.3],
      ["dark", "M0 4L-11 -2L-16 7L-5 13ZM0 4L11 -2L16 7L5 13Z"],
      buttons(BRASS, -5, 18, 26, 34),
      buttons(BRASS, 5, 18, 26, 34),
    ],
  },
  fur: {
    pieces: [
      ["cloth", gown(60, 27)],
      ["dark", "M-14 28L-15 34M-9 40L-10 46M-18 45L-19 50M13 30L14 36M10 44L11 50M18 42L19 47", 1.2],
      ["light", "M-4 14L4 14L5 55L28 53Q34 58 28 64Q14 70 0 66Q-14 70 -28 64Q-34 58 -28 53L-5 55Z"],
      [
        "light",
        "M0 0Q-16 -12 -24 -2Q-33 5 -23 12Q-21 21 -11 19Q0 27 11 19Q21 21 23 12Q33 5 24 -2Q16 -12 0 0Z",
      ],
    ],
  },
  robe: {
    pieces: [
      ["cloth", gown(64, 28)],
      ["light", "M-10 0L5 27M10 0L0 17M-25 61Q0 66 25 61", 3],
      [BRASS, "M-19 29Q0 33 19 29M5 31L3 46M5 31L10 44", 2],
    ],
  },
  cassock: {
    pieces: [
      ["cloth", gown(64, 23)],
      buttons("light", 0, 22, 38, 45, 52, 59),
      ["dark", "M-19 30Q0 33 19 30", 4],
      [WHITE, "M-10 0Q0 5 10 0L10 5Q0 10 -10 5ZM-1 7L-2 18L-7 17L-4 7ZM1 7L2 18L7 17L4 7Z"],
    ],
  },
  uniform: {
    legs: ["dark"],
    pieces: [
      ["cloth", gown(46, 22)],
      ["#33243a", "M-19 32Q0 35 19 32", 3.6],
      [BRASS, "M-3 31L3 31L3 36L-3 36ZM-21 4L-11 0L-10 3L-20 8ZM21 4L11 0L10 3L20 8ZM8 13L14 13L11 20Z"],
      buttons(BRASS, 0, 10, 17, 24),
    ],
  },
  shorts: {
    sleeves: ["cloth", 0.35],
    legs: ["trousers", 0.35],
    pieces: [
      ["cloth", TOP],
      ["light", "M-9 1Q0 12 9 1", 2],
      ["dark", "M5 21L15 21L14 31L6 31Z"],
    ],
  },
  breeches: {
    legs: ["#a98a58", 0.45, WHITE],
    pieces: [
      ["#a98a58", "M-20 38Q-32 54 -17 57L-4 57L0 46L4 57L17 57Q32 54 20 38Z"],
      ["cloth", TOP],
      ["dark", "M-10 3L-10 42M10 3L10 42M-19 31Q0 34 19 31", 1.8],
      COLLAR,
    ],
  },
};

/**
 * `behind` and `front` are cut to the pattern for clothes. `head` is drawn as a hat is. `chest` and `pocket`
 * keep their shape on any build, and are drawn around their origin.
 * @type {Record<string, Partial<Record<"behind" | "front" | "head" | "chest" | "pocket", Piece[]>>>}
 */
const EXTRAS = {
  tie: { front: [COLLAR, TIE] },
  muffler: {
    front: [
      [RED, "M5 6L15 6L17 32L7 33Z"],
      [RED, "M-16 -3Q0 3 16 -3L17 7Q0 15 -17 7Z"],
      [WHITE, "M8 22L15 21M8 27L15 26", 1.5],
    ],
  },
  rosette: {
    chest: [
      [RED, "M8 0L3 16L8 14L10 5L13 15L18 15L12 0Z"],
      [RED, "M10-2h0", 15],
      [WHITE, "M10-2h0", 9.5],
      [BRASS, "M10-2h0", 6],
    ],
  },
  towel: {
    front: [
      [WHITE, "M7 0Q15 -4 21 3L19 27L7 26Z"],
      ["#4a7fe8", "M9 19L18 20M9 23L18 24", 1.3],
    ],
  },
  knapsack: {
    behind: [
      [LEATHER, "M-34 2L34 2L36 32Q0 40 -36 32Z"],
      ["#7f9a5a", "M-40 -10L40 -10Q47 -3 40 4L-40 4Q-47 -3 -40 -10Z"],
    ],
    front: [[LEATHER, "M-12 1Q-9 15 -17 27M12 1Q9 15 17 27", 3.4]],
  },
  pencil: {
    chest: [
      ["#33243a", "M-5-16L0-1L5-16", 0.9],
      ["#f7dfb8", "M2 15L6.5 21L7 13Z"],
      [BRASS, "M-2.5 1L2.5-1L7 13L2 15Z"],
      [RED, "M0 0h0", 5],
    ],
  },
  medal: {
    chest: [
      ["#33243a", "M-6-14L0 0L6-14", 1],
      [STEEL, "M0 3h0", 11],
      [WHITE, "M0 3h0", 7],
    ],
  },
  papers: {
    pocket: [
      [WHITE, "M-2 2L1-13L11-10L6 4Z"],
      [WHITE, "M-5 3L-4-11L6-11L5 3Z"],
      ["#6d6880", "M-2-8H3M-2-5H3M-2-2H2", 0.8],
      ["dark", "M-6 0H7L6 8H-5Z"],
    ],
  },
  frog: {
    pocket: [
      ["#8fd14a", "M-7 1Q-8-4-6-6A3 3 0 1 1-1-7H1A3 3 0 1 1 6-6Q8-4 7 1Z"],
      ["#33243a", "M-3.5-8h0M3.5-8h0", 2],
      ["#33243a", "M-4-4Q0-1 4-4", 0.8],
      ["dark", "M-7 0H7L6 7H-6Z"],
    ],
  },
  bee: {
    head: [
      ["#e8f6ff", "M18-42C7-52 19-56 19-43C23-57 33-48 20-42Z"],
      ["#ffd21f", "M10-37a10 7 0 0 1 20 0a10 7 0 0 1-20 0Z"],
      ["#33243a", "M15-42V-32M21-43V-31M26-38h0", 2.8],
    ],
  },
  headset: {
    head: [
      [STEEL, "M-26 0C-32-39 32-39 26 0M-26 5Q-24 18-12 17", 2.4],
      [STEEL, "M-26-1V5M26-1V5M-12 17h0", 6.5],
    ],
  },
  earrings: { head: [[BRASS, "M-25 7a5 6 0 1 0 .1 0M25 7a5 6 0 1 0 .1 0", 2.6]] },
  ribbon: {
    head: [
      [RED, "M15-22L4-33L2-19ZM15-22L29-26L23-13Z"],
      [RED, "M15-22h0", 6],
    ],
  },
};

/** @type {(wears: string, where: keyof (typeof EXTRAS)[string]) => Piece[]} `wears` may be several words. */
export const worn = (wears, where) => wears.split(" ").flatMap((word) => EXTRAS[word]?.[where] ?? []);

/** @type {Record<string, Piece[]>} Each is gripped at its origin, about 33 above the ground. */
export const CARRIED = {
  stick: [[WOOD, "M-2 33L-1-3C-1-11-11-11-11-4", 3.2]],
  book: [
    ["#8a2f43", "M-11-15H4V5H-11Z"],
    [WHITE, "M-9 3H3", 1.6],
    [BRASS, "M-7-10H0M-6-7H-1", 1.2],
  ],
  basket: [
    [WOOD, "M-10 11C-10-4 10-4 10 11", 2],
    [RED, "M-4 9h0M3 9h0", 7],
    ["#dcae62", "M-13 10H13L10 23H-10Z"],
    [WOOD, "M-11 15H11M-10 19H10M-4 10V23M4 10V23", 0.9],
  ],
  bag: [
    ["#4d3020", "M-5 7C-5-3 5-3 5 7", 2],
    [LEATHER, "M-11 6H11L13 23H-13Z"],
    [BRASS, "M-11 12H11M0 12v3", 1.5],
  ],
  hammer: [
    [WOOD, "M2 7L-7-18", 3.2],
    [STEEL, "M-18-19L0-25L3-16L-15-10Z"],
  ],
  loaf: [
    ["#dfa050", "M4 9C-6 12-22-18-15-24C-6-29 12 5 4 9Z"],
    ["#fff0cf", "M-14-14l6-4M-11-8l6-4M-8-2l6-4", 1.6],
  ],
  mug: [
    [STEEL, "M-4-6C4-7 4 4-4 3", 2],
    ["#e9a92f", "M-16-10H-3V7H-16Z"],
    [WHITE, "M-17-9C-20-15-13-17-11-15C-6-19 1-13-2-9Z"],
    ["#ffdf8e", "M-12-5V3M-7-5V3", 1.2],
  ],
  broom: [
    [WOOD, "M0-34L-2 18", 2.6],
    ["#e3c068", "M-6 16H2L8 33H-13Z"],
    [RED, "M-6 19H2", 1.6],
  ],
  whip: [
    ["#4d3020", "M1 7L-7-36", 2.2],
    ["#4d3020", "M-7-36C-22-42-12-18-20-10", 1],
  ],
  ledger: [
    ["#2f5f4c", "M-14-17H4V8H-14Z"],
    ["#8a2f43", "M-13-16V7", 2.6],
    [WHITE, "M-8-12H1V-6H-8Z"],
  ],
  doll: [
    ["#fbd3b0", "M-8 12V18M-3 12V18M-12 4L0 1", 2.2],
    ["#ef7fb4", "M-6-1L-13 13H1Z"],
    ["#e6bb5c", "M-7-4h0", 12],
    ["#fbd3b0", "M-7-2.5h0", 8],
    ["#33243a", "M-9-3h0M-5.5-3h0", 1.3],
  ],
  tray: [
    [WHITE, "M-16-13H-8L-9-5H-15Z"],
    ["#8a2f43", "M-4-5V-15L-2-17V-22H0V-17L2-15V-5Z"],
    [STEEL, "M-20-6H10L7-3H-17Z"],
  ],
  lantern: [
    ["#ffe27a55", "M0 14h0", 28],
    ["#33243a", "M-4 7C-4-3 4-3 4 7", 1.3],
    ["#ffe27a", "M-5 8H5L6 21H-6Z"],
    ["#33243a", "M-5 8H5M-6 21H6", 2.4],
    ["#f5923c", "M0 14V17", 3],
  ],
  umbrella: [
    [WOOD, "M-1 33V-3C-1-9-8-9-8-4", 2],
    ["#3c3a58", "M-1 5L-7 8L-1 30L5 8Z"],
  ],
  box: [
    ["#e9b8c4", "M-16-10H8V8H-16Z"],
    [WHITE, "M-18-15H10V-9H-18Z"],
    ["#33243a", "M-11-4h0M-6-4h0M-1-4h0", 2],
  ],
  map: [
    ["#f7ecc8", "M-23-14L-15-11L-7-16L2-12V6L-7 2L-15 8L-23 4Z"],
    ["#c9b88a", "M-15-11V8M-7-16V2", 0.9],
    ["#4a9fd8", "M-22-3Q-16-9-11-3T1-5", 1.5],
    [RED, "M-7-11l4 4M-3-11l-4 4", 1.3],
  ],
};
