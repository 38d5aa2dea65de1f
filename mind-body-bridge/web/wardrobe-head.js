// Hair, beards, glasses and hats, for a head that is centred on the origin and has a radius of 24.
// Each leaves the brows, at about -12, and the mouth, at about 13, in sight.

/** @import {Piece} from "./pieces.js" */

const WHITE = "#fffaf0";
const BRASS = "#f2c64b";
const INK = "#33243a";
const RED = "#dd3f4a";

/** @type {Piece} */
const PARTING = ["hair", "M-25 3C-32-35 32-35 25 3C22-10 10-14 0-20C-10-14-22-10-25 3Z"];

/**
 * `top` is how far it reaches above the middle of the head. A hat flattens `front`, and hides `crown`.
 * @type {Record<string, {top: number, behind?: Piece[], crown?: Piece[], front: Piece[]}>}
 */
export const HAIR = {
  bald: { top: 24, front: [["#ffffff80", "M-13-16Q-9-20-3-20", 2.5]] },
  balding: {
    top: 26,
    front: [
      ["hair", "M-23 2C-32-2-30-15-19-17C-21-10-20-4-23 2ZM23 2C32-2 30-15 19-17C21-10 20-4 23 2Z"],
      ["hair", "M-6-23Q-3-30 3-28M0-23Q4-28 9-25", 1.3],
    ],
  },
  short: {
    top: 27,
    front: [["hair", "M-24 0C-32-35 32-37 24 0C22-8 20-13 15-18C5-14-8-15-16-19C-21-13-22-7-24 0Z"]],
  },
  curly: {
    top: 35,
    front: [
      [
        "hair",
        "M-24 1A8 8 0 0 1-27-13A9 9 0 0 1-17-26A10 10 0 0 1 0-30A10 10 0 0 1 17-26A9 9 0 0 1 27-13A8 8 0 0 1 24 1Q20-5 20-12Q13-11 11-18Q4-13 0-19Q-5-13-11-18Q-13-11-20-12Q-20-5-24 1Z",
      ],
    ],
  },
  bob: {
    top: 28,
    behind: [["hair", "M-28-4C-30-35 30-35 28-4Q33 19 21 19H-21Q-33 19-28-4Z"]],
    front: [["hair", "M-25 11C-39-39 39-39 25 11C22 0 21-10 16-16Q0-19-16-16C-21-10-22 0-25 11Z"]],
  },
  long: {
    top: 27,
    behind: [["hair", "M-27-4C-28-34 28-34 27-4C29 14 38 32 27 42H-27C-38 32-29 14-27-4Z"]],
    front: [["hair", "M-26 14C-38-40 38-40 26 14C22-4 17-14 7-20C-4-14-22-16-26 14Z"]],
  },
  bun: { top: 43, crown: [["hair", "M-7-23A11 11 0 1 1 7-23Z"]], front: [PARTING] },
  plaits: {
    top: 26,
    front: [
      [
        "hair",
        "M-23 0q-11 3-7 11q-8 5-3 11q-6 5-1 10l-4 8l10-2l-1-6q7-4 3-10q7-5 2-11q5-5 1-11ZM23 0q11 3 7 11q8 5 3 11q6 5 1 10l4 8l-10-2l1-6q-7-4-3-10q-7-5-2-11q-5-5-1-11Z",
      ],
      PARTING,
    ],
  },
  ponytail: {
    top: 30,
    behind: [
      ["hair", "M-15-20C-32-40-45-16-38 2Q-35 14-40 22C-22 18-27-4-20-10Z"],
      [RED, "M-25-16L-19-23", 4],
    ],
    front: [["hair", "M-25 2C-32-35 32-35 25 2C23-6 19-14 12-19C0-14-20-15-25 2Z"]],
  },
  wild: {
    top: 36,
    front: [
      [
        "hair",
        "M-24 2L-33-4L-27-9L-34-19L-23-20L-24-31L-13-27L-8-37L0-29L10-37L13-27L26-30L23-20L34-17L27-9L32-2L24 2L19-14L12-15L9-20L2-15L-4-20L-11-15L-18-15Z",
      ],
    ],
  },
};

/** @type {Piece} */
const MOUSTACHE = ["hair", "M0 5.5C-5 2-11 10-19 4C-18 14-6 10 0 8.5C6 10 18 14 19 4C11 10 5 2 0 5.5Z"];
/** @type {Piece} */
const LIPS = ["skin", "M-8 11Q0 8 8 11Q9 20 0 20Q-9 20-8 11Z"];

/** @type {Record<string, {jaw?: Piece[], lip?: Piece[]}>} `lip` turns with the face. */
export const BEARDS = {
  stubble: { jaw: [["#33243a38", "M-19 10Q-12 21 0 20Q12 21 19 10M-8 9H8M-9 15H9", 7]] },
  moustache: { lip: [MOUSTACHE] },
  short: { jaw: [["hair", "M-24 0C-27 39 27 39 24 0Q19 11 9 9H-9Q-19 11-24 0Z"], LIPS], lip: [MOUSTACHE] },
  long: {
    jaw: [["hair", "M-24 0C-28 26-12 40 0 52C12 40 28 26 24 0Q19 11 9 9H-9Q-19 11-24 0Z"], LIPS],
    lip: [MOUSTACHE],
  },
  whiskers: {
    jaw: [
      [
        "hair",
        "M-23-4L-26 6L-29 12L-24 13L-24 20L-19 18L-14 23L-10 11Q-21 9-23-4ZM23-4L26 6L29 12L24 13L24 20L19 18L14 23L10 11Q21 9 23-4Z",
      ],
    ],
  },
};

/** @type {Record<string, Piece[]>} */
export const GLASSES = {
  round: [[INK, "M-1.5-2a8 8 0 1 0 0 .1M1.5-2a8 8 0 1 1 0 .1M-2-3H2M-18-3l-4-1M18-3l4-1", 1.6]],
  square: [[INK, "M-18-8H-2V5H-18ZM18-8H2V5H18ZM-2-3H2M-18-4h-4M18-4h4", 2]],
  dark: [
    [INK, "M-19-8H19V-1Q18 6 10 6Q3 6 2-3H-2Q-3 6-10 6Q-18 6-19-1Z"],
    ["#ffffff80", "M-14-1l4-4M7-1l4-4", 1.3],
  ],
  monocle: [["#b8871f", "M1.5-2a8 8 0 1 1 0 .1M17 1Q23 16 16 28", 1.8]],
};

/** @type {Record<string, {top: number, pieces: Piece[]}>} Each faces east. */
export const HATS = {
  cap: {
    top: 35,
    pieces: [
      ["dark", "M-24-15C-25-41 25-41 24-15Z"],
      ["cloth", "M-4-19Q22-23 37-13Q16-12-4-15Z"],
      [BRASS, "M6-26h0", 5],
    ],
  },
  flat_cap: {
    top: 32,
    pieces: [
      ["#74664f", "M0-18L30-19Q38-13 30-13Z"],
      ["#9a8a6c", "M-26-12C-34-36 6-36 31-20Q0-18-26-12Z"],
      ["#74664f", "M-14-27L-16-17M-3-29L-4-19M9-27L8-20M-23-22Q0-26 19-23", 0.9],
    ],
  },
  bonnet: {
    top: 34,
    pieces: [
      ["light", "M-22 17C-52-51 52-51 22 17C30-32-30-32-22 17Z"],
      [WHITE, "M-23 13C-33-31 33-31 23 13", 3.5],
      ["dark", "M0 25L-9 21V31ZM0 25L9 21V31Z"],
    ],
  },
  straw: {
    top: 39,
    pieces: [
      ["#ecd07c", "M-40-14Q-30-24 0-24T40-14Q0-19-40-14Z"],
      ["#ecd07c", "M-20-21C-21-45 21-45 20-21Z"],
      ["dark", "M-18-23H18", 4],
    ],
  },
  top: {
    top: 54,
    pieces: [
      ["#3f3a4e", "M-17-19L-20-53Q0-56 20-53L17-19Z"],
      ["cloth", "M-15-25H15", 5],
      ["#3f3a4e", "M-31-22Q0-18 31-22Q30-15 0-15T-31-22Z"],
    ],
  },
  chef: {
    top: 52,
    pieces: [
      [WHITE, "M-19-26C-35-32-27-52-12-46C-7-55 7-55 12-46C27-52 35-32 19-26Z"],
      [WHITE, "M-20-28H20L21-15Q0-19-21-15Z"],
    ],
  },
  scarf: {
    top: 29,
    pieces: [
      ["light", "M-23-4L-38-6L-33 3ZM-23-4L-31 14L-22 11Z"],
      ["light", "M-26 2C-34-38 34-38 26 2C20-23-20-23-26 2Z"],
      ["dark", "M-20-15h0M-11-22h0M0-23h0M11-22h0M20-15h0", 3],
    ],
  },
  wool: {
    top: 45,
    pieces: [
      ["light", "M-4-34A6 6 0 1 1 4-34Z"],
      ["cloth", "M-24-17C-24-42 24-42 24-17Z"],
      ["light", "M-25-19Q0-26 25-19L26-11Q0-19-26-11Z"],
    ],
  },
  helmet: {
    top: 36,
    pieces: [
      ["#dfe3ea", "M-27-13C-28-43 28-43 27-13Z"],
      ["cloth", "M0-34V-18", 6],
      ["#aab2c0", "M-30-11Q0-22 30-11L29-16Q0-24-29-16Z"],
      [INK, "M-24-9Q-25 14-13 21M24-9Q25 14 13 21", 1.2],
    ],
  },
  crown: {
    top: 44,
    pieces: [
      [BRASS, "M-19-18L-24-40L-11-30L0-44L11-30L24-40L19-18Q0-21-19-18Z"],
      [RED, "M0-26h0M-13-24h0M13-24h0", 4.5],
    ],
  },
  wide: {
    top: 41,
    pieces: [
      ["dark", "M-19-21L-16-40Q0-35 16-40L19-21Z"],
      ["dark", "M-44-20Q0-27 44-20Q40-10 0-16Q-40-10-44-20Z"],
      ["light", "M-17-25H17", 3],
      [WHITE, "M-12-26Q-16-44-33-42Q-29-28-12-26Z"],
    ],
  },
};
