// Lists what stands in a place: its ways out, spots and things, and the dressing that its words call for.

import { title } from "./dom.js";
import { exitFor, hueOf, pieceFor, pieceOf, piecesIn, wordsOf } from "./furniture.js";
import { clamp, hash, mix } from "./maths.js";
import { has, stateOf } from "./scene.js";
import { settingOf } from "./settings.js";

/** @import {Item} from "./floorplan.js" */
/** @import {Piece} from "./furniture.js" */
/** @import {Exit, Layout} from "./layout.js" */
/** @import {Entity} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Setting} from "./settings.js" */

/**
 * With no `piece`, it is drawn as its entity's emblem. `load` is what lies on it or in it.
 * @typedef {Item & {id: string, label: string, entity?: Entity, piece?: Piece, colour?: string, facts: string[], load: Prop[]}} Prop
 */

// More than these could not be told apart.
const MOST_PROPS = 120;
const MOST_EXITS = 12;
const MOST_LOAD = 4;
/** The height of what is lying on something, in body heights. */
const LOAD = 0.26;

/** @type {(scene: Scene, layout: Layout, isPainted: boolean, isDark: boolean) => Prop[]} `isPainted` is for a pack's own picture. */
export function propsOf(scene, layout, isPainted, isDark) {
  const setting = settingOf(layout.place);
  const exits = layout.exits
    .slice(0, MOST_EXITS)
    .map((exit) => exitProp(exit, scene, isPainted ? undefined : setting));
  // Many buildings are drawn further off, so that the people need not shrink with them.
  const skyline = setting.isOutdoors ? exits.filter(({ zone, width }) => zone === "wall" && width > 1.2) : [];
  const far = clamp(3 / skyline.length, 0.55, 1);
  for (const exit of skyline) {
    Object.assign(
      exit,
      shapeOf(exit.piece && { ...exit.piece, width: exit.width * far, height: exit.height * far }),
    );
  }
  const entities = [...layout.spots, ...layout.things].filter(
    ({ id }) => !layout.exits.some(({ door }) => door === id),
  );
  const props = entities.slice(0, MOST_PROPS).map((entity) => ({
    ...propOf(entity, scene),
    point: layout.points.get(entity.id),
  }));
  for (const prop of props) {
    const { kind, id, piece, entity } = prop;
    // A spot is not drawn as a second copy of an exit's door, or of a thing that is at it.
    if (kind === "spot" && exits.length > 0 && wordsOf(entity?.name ?? "").at(-1) === "door") {
      Object.assign(prop, shapeOf(pieceFor("doormat")), { beside: exits[0].key });
    } else if (
      kind === "spot" &&
      piece &&
      props.some((other) => other.beside === id && other.piece === piece)
    ) {
      Object.assign(prop, shapeOf(pieceFor("clearing")));
    }
    const variant = !setting.isOutdoors && piece && pieceFor(`indoor_${piece.name}`);
    if (variant) Object.assign(prop, shapeOf(variant));
    if (setting.isOutdoors && prop.zone === "hung") prop.zone = "floor";
  }
  const dressing = isPainted ? [] : dress(layout.place, [...exits, ...props], isDark);

  const standing = props.flatMap((prop) => (setting.isOutdoors ? prop : setDown(prop, props)));
  const loose = standing.filter(({ entity }) => entity?.kind === "thing" && !entity.spot);
  for (const zones of [["hung"], ["wall"], ["floor", "flat"]]) {
    const row = loose.filter((prop) => zones.includes(prop.zone) && isLarge(prop));
    for (const [i, prop] of row.entries()) {
      const u = row.length === 1 && zones.length > 1 ? 0.22 : (i + 0.5) / row.length;
      // Where there are spots, the back of the floor is needed for those who stand at them.
      prop.shares = [u, layout.spots.length > 0 ? 0.8 : row.length > 3 && i % 2 ? 0.5 : 0.15];
    }
  }
  for (const prop of loose) prop.shares ??= [hash(prop.id), mix(0.75, 1, hash(`${prop.id} depth`))];
  const [large, small] = [standing.filter(isLarge), standing.filter((prop) => !isLarge(prop))];
  return [...exits, ...large, ...small, ...dressing];
}

/** @param {Prop} prop */
const isLarge = ({ kind, entity, width, height }) =>
  kind === "spot" ||
  width * height > 0.2 ||
  (!!entity && (entity.classes.includes("fixture") || has(entity, "fixed")));

/** @type {(piece: Piece | undefined, side?: number) => Pick<Prop, "piece" | "zone" | "width" | "height">} */
function shapeOf(piece, side = 0.5) {
  const zones = /** @type {const} */ (["hung", "wall", "flat"]);
  const zone = zones.find((each) => piece?.flags.includes(each)) ?? "floor";
  const height = piece ? Math.max(piece.height, piece.top && piece.top + LOAD) : side;
  return { piece, zone, width: piece?.width ?? side, height };
}

/** @type {(entity: Entity, scene: Scene, depth?: number) => Prop} */
export function propOf(entity, scene, depth = 0) {
  const { id, kind, name, facts, picture, spot } = entity;
  const isFixed = kind === "spot" || entity.classes.includes("fixture") || has(entity, "fixed");
  const inside = depth < 2 ? scene.visibleIn(entity).slice(0, MOST_LOAD) : [];
  return {
    ...shapeOf(picture ? undefined : pieceOf(entity), (isFixed ? 0.5 : 0.3) * (picture ? 1.6 : 1)),
    key: id,
    id,
    kind: kind === "spot" ? "spot" : "thing",
    label: title(name),
    entity,
    colour: hueOf(entity),
    facts,
    beside: kind === "thing" ? spot : "",
    load: inside.map((thing) => propOf(thing, scene, depth + 1)),
  };
}

/**
 * Puts a cup or the like on the table that it is at, or else on one that the story does not keep account of, or else on a stool.
 * @type {(prop: Prop, props: Prop[]) => Prop[]} Whatever is left to stand on the floor.
 */
function setDown(prop, props) {
  if (prop.kind !== "thing" || !prop.piece?.flags.includes("ware")) return [prop];
  const tables = props.filter(
    ({ kind, piece, load }) => kind === "spot" && piece?.top && load.length < MOST_LOAD,
  );
  const table = prop.beside
    ? tables.find(({ id }) => id === prop.beside)
    : (tables.find(({ piece }) => piece?.name.match(/counter|sideboard/)) ?? tables[0]);
  table?.load.push(prop);
  return table
    ? []
    : [
        {
          ...prop,
          ...shapeOf(pieceFor("stool")),
          key: `under ${prop.key}`,
          id: "",
          label: "",
          colour: undefined,
          load: [prop],
        },
      ];
}

/** @type {(exit: Exit, scene: Scene, setting?: Setting) => Prop} There is no setting under a picture. */
function exitProp({ way, to, door: doorId, at }, scene, setting) {
  const hasWalls = !!setting && !setting.isOutdoors;
  const [beyond, door] = [scene.get(to), scene.get(doorId)];
  const side = way === "west" || way === "east" ? way : undefined;
  const isSouth = way.startsWith("south");
  const building = beyond?.kind === "place" && setting && !isSouth ? settingOf(beyond).front : "";
  const isLadder = door && (way === "up" || way === "down");
  const [name, zone] = /** @type {[string, Item["zone"]]} */ (
    (isLadder && (way === "up" ? ["ladder_up", "wall"] : ["trapdoor", "floor"])) ||
      (hasWalls && way === "up" && ["stairs_up", "wall"]) ||
      (hasWalls && way === "down" && ["stairs_down", "floor"]) ||
      (hasWalls &&
        (isSouth && !door
          ? ["way_front", "front"]
          : [
              !door && setting.back === "stone" && setting.front !== "church" ? "archway" : "door",
              side ?? "wall",
            ])) ||
      (building && [building, "wall"]) ||
      (door && ["field_gate", isSouth ? "front" : "wall"]) ||
      (side && [`way_${side}`, "floor"]) ||
      (isSouth || way === "down" ? ["way_south", "front"] : ["way_north", "wall"])
  );
  const state = door ? stateOf(door) : "open";
  const goal = title(scene.name(to));
  const where = wordsOf(goal).includes(way) || !beyond ? goal : `${goal} (${way})`;
  const shape = shapeOf(exitFor(name));
  return {
    ...shape,
    zone,
    width: zone === side ? shape.width * 0.7 : shape.width,
    key: `exit ${way}`,
    id: to,
    kind: "exit",
    label: state === "open" ? where : `${where}, ${state}`,
    entity: door,
    colour: door && !building ? hueOf(door) : undefined,
    facts: [state, ...(beyond && settingOf(beyond).isOutdoors ? ["outdoors"] : [])],
    point: at,
    // These keep clear of the middle, where the other ways are.
    shares:
      way === "down" && zone === "floor"
        ? [0.88, 0.25]
        : way === "south" && zone === "wall"
          ? [0.15, 0]
          : undefined,
    load: [],
  };
}

/** @type {(place: Entity, props: Prop[], isDark: boolean) => Prop[]} What its description and its setting have, and it lacks. */
function dress(place, props, isDark) {
  const { isOutdoors, dressing } = settingOf(place);
  const real = new Set(props.flatMap(({ piece }) => piece?.name.split("_") ?? []));
  for (const { entity } of props) real.add(wordsOf(entity?.name ?? "").at(-1) ?? "");
  const told = new Set(piecesIn(place.look, isOutdoors));
  const usual = dressing.flatMap((noun) => pieceFor(noun) ?? []);
  const pieces = [...[...told].filter((piece) => !usual.includes(piece)), ...usual].filter(
    ({ name }) => !real.has(name.split("_").at(-1) ?? ""),
  );
  let sides = 0;
  return pieces.map((piece, i) => {
    const shape = shapeOf(piece);
    if (isOutdoors && piece.height > 0.55 && piece.width > 0.9 && !piece.top && piece.name !== "bench")
      shape.zone = "wall";
    // Down the sides, which leaves the middle to the people. Along the back, the golden ratio spreads them out.
    const isAside = shape.zone === "floor" || shape.zone === "flat";
    const turn = isAside ? sides++ : 0;
    /** @type {[number, number]} */
    const shares = isAside
      ? [Math.abs((turn % 2) - 0.1 * hash(`${place.id}${i}`)), [0.95, 0.1, 0.15, 0.9, 0.5, 0.55][turn % 6]]
      : [(0.2 + i * 0.618) % 1, 0];
    const facts = piece.name === "lamp" && !isDark ? [] : ["lit"];
    return {
      ...shape,
      key: `dressing ${i} ${piece.name}`,
      id: "",
      kind: "dressing",
      label: "",
      facts,
      shares,
      load: [],
    };
  });
}
