// Decides what sort of place a place is, from its icon and its words.

import { wordsOf } from "./furniture.js";

/** @import {Entity} from "./protocol.js" */

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {boolean} isOutdoors
 * @property {string} back Indoors, the wall's finish. In the open air, the skyline.
 * @property {string} ground
 * @property {string} colour The ground's, unless the place has one.
 * @property {string} front The building that it is, seen from outside. In the open air, this is empty.
 * @property {string[]} dressing Drawings that furnish it, where there is room.
 */

/** For each list of nouns and icons: wall, floor, colour and building, and then the dressing. */
const INDOORS = {
  "room 🏠": "paper boards #d9b382 house|window painting window plant bookcase chair",
  "flat home house cottage villa bedroom parlour lounge apartment 🛋️":
    "paper boards #d3a67c house|window painting bookcase window plant armchair round_table",
  "study library 📚": "panels boards #b98a5c house|bookcase window bookcase plant",
  "hall gallery museum landing 🏛️": "panels tiles #c8b596 house|window window plant plant bench bench",
  "office boardroom post laboratory lab 🏢":
    "plain boards #cdbfa0 house|window clock window bookcase radiator plant desk cabinet",
  "classroom school 🏫": "plain boards #cdbfa0 house|window clock window bookcase desk desk desk desk",
  "lobby reception corridor hallway waiting 🛎️":
    "plain tiles #c9c2b0 house|window noticeboard clock bench plant hatstand bench",
  "inn pub tavern bar 🍺": "timber boards #c98f6b inn|window bottles window barrel antlers table stool",
  "bakery kitchen 🍞": "brick flags #e0bf8c shop|loaves window shelf loaves barrel sack table",
  "cafe café restaurant refreshment canteen ☕":
    "panels tiles #c9a27c shop|window bottles window menu plant round_table round_table counter",
  "shop mart supermarket parcels 🛒":
    "plain tiles #cfd8d0 shop|shelf bottles window shelf counter crate trolley sack",
  "church chapel temple abbey ⛪":
    "stone flags #b7b3cc church|stained_glass stained_glass stained_glass stained_glass pew pew",
  "cellar basement dungeon cave cavern tunnel cell pantry store vault 🕸️":
    "stone flags #a89c8c barn|sconce barrel shelf cobweb crate barrel sack",
  "tomb crypt chamber antechamber passage ⚱️":
    "stone flags #dcb877 barn|pillar frieze pillar frieze amphora amphora",
  "turret tower castle lighthouse keep 🏰": "stone boards #a8a0b0 church|sconce cobweb sconce",
  "attic loft shed barn workshop mill forge cabin hut box 🛖":
    "planks boards #c4a078 barn|window cobweb window crate chest sack barrel",
};

/** For each list of nouns and icons: skyline, ground and colour, and then the dressing. */
const OUTDOORS = {
  "field meadow green common pasture valley camp village park playground showground hill grass lawn sky 🌳":
    "hills grass #9bd07a|tree hedge tree flowers flowers long_grass flowers",
  "garden allotment cemetery 🌷": "hills grass #a5d27c|hedge tree hedge flowers flowers bench flowers",
  "orchard 🍎":
    "hills grass #9bd07a|apple_tree apple_tree apple_tree apple_tree apple_tree flowers long_grass",
  "lane road drive path track trail crossroads 🛤️":
    "hills road #b5c98a|hedge tree hedge tree flowers long_grass flowers",
  "street market square plaza avenue town alley row walk way cobbles 🏘️":
    "roofs cobbles #c4bcae|lamp barrel crate lamp flowers",
  "yard farm 🚜": "hills gravel #b9b4a4|tree fence fence crate barrel",
  "wood forest clearing glade grove jungle 🌲":
    "firs grass #86b072|spruce spruce spruce spruce spruce spruce log spruce long_grass boulder flowers",
  "moor heath marsh bog swamp 🌾":
    "peaks grass #a3a67c|long_grass rock long_grass puddle long_grass boulder long_grass",
  "ridge mountain quarry cliff summit desert ⛰️":
    "peaks gravel #a8a8a8|rock boulder boulder long_grass boulder",
  "ford river stream lake riverbank riverside pond bridge 🏞️":
    "river grass #9bc88a|willow long_grass boulder long_grass",
  "beach shore seaside coast bay cove island 🏖️": "sea sand #e6d3a3|parasol boulder boat long_grass boulder",
  "quay harbour dock wharf port pier jetty ⚓": "sea cobbles #c4bcae|boat lamp crate barrel crate",
  "snow snowfield ❄️": "peaks snow #eef3fa|spruce spruce fence bench spruce",
  "platform station 🚉": "hills flags #c4bcae|train bench crate",
};

/** @type {(table: Record<string, string>, isOutdoors: boolean) => [string, Setting][]} */
const byNoun = (table, isOutdoors) =>
  Object.entries(table).flatMap(([key, text]) => {
    const [[back, ground, colour, front = ""], dressing] = text.split("|").map((part) => part.split(" "));
    const setting = { name: key.split(" ")[0], isOutdoors, back, ground, colour, front, dressing };
    return key.split(" ").map((noun) => /** @type {[string, Setting]} */ ([noun, setting]));
  });

const SETTINGS = new Map([...byNoun(INDOORS, false), ...byNoun(OUTDOORS, true)]);
const ROOM = /** @type {Setting} */ (SETTINGS.get("room"));
/** Only these words of a description say that it is in the open air. */
const OPEN_AIR = ["grass", "lawn", "sky", "snow", "cobbles"];

const SNOW = { ground: "snow", colour: "#eef3fa" };
/** These words of a description change the ground. */
const GROUNDS = new Map(
  Object.entries({
    snow: SNOW,
    drift: SNOW,
    cobbles: { ground: "cobbles", colour: "#c4bcae" },
    gravel: { ground: "gravel", colour: "#d2c6a8" },
  }),
);

/** @type {WeakMap<Entity, Setting>} The map asks about thousands of places. */
const known = new WeakMap();

/** @param {Entity} place */
export function settingOf(place) {
  const setting = known.get(place) ?? choose(place);
  known.set(place, setting);
  return setting;
}

/** @param {Entity} place */
export const isOutdoors = (place) => settingOf(place).isOutdoors;

/** @param {string} word It may be a plural, or a compound such as "churchyard". */
const settingFor = (word) =>
  [word, word.replace(/s$/, ""), word.replace(/es$/, ""), /(house|yard|field|shed|shop)s?$/.exec(word)?.[1]]
    .map((noun) => SETTINGS.get(noun ?? ""))
    .find(Boolean);

/** @type {(place: Entity) => Setting} */
function choose({ icon, name, look }) {
  const words = wordsOf(name.split(/ (?:of|in|on|at|by) /)[0]).reverse();
  const named = words.flatMap((word) => settingFor(word) ?? []);
  // A "waiting room" is more than a room, but a "garden room" is not a garden.
  const byName = named[0] === ROOM ? named.findLast((each) => !each.isOutdoors) : named[0];
  const told = wordsOf(look);
  const setting =
    SETTINGS.get(icon) ?? byName ?? SETTINGS.get(OPEN_AIR.find((word) => told.includes(word)) ?? "") ?? ROOM;
  const ground = setting.isOutdoors && told.map((word) => GROUNDS.get(word)).find(Boolean);
  return ground ? { ...setting, ...ground } : setting;
}
