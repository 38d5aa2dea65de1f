// Drawings of ways out, and of buildings seen from outside. See furniture.js for the notation.
// One with a door has the door's facts, and one without is `open`.

const padlock = (y = 0, half = 24) =>
  `locked?slate b 0 ${y + 13} ${2 * half} 6|locked?black 3 M-6 ${y + 8}v5a6 6 0 0 0 12 0v-5|locked?gold b 0 ${y - 6} 20 16 3|locked?~soot b 0 ${y - 2} 3.5 8`;
const DOOR = `open?soot b 0 0 54 114 0|open?~beyond M-27 0V114H27V0Z|open?~pale M-27 0H27V20H-27Z|open?own M-27 0L-9-7V119L-27 114Z|open?gold o -13 54 2
  |!open?own b 0 0 54 114 0|!open?*dim b 12 10 17 36|!open?*dim b 12 62 17 42|!open?gold o 20 54 3|${padlock(42, 29)}`;
const PORCH = `oak M-21 0V56Q0 76 21 56V0Z|open?beyond M-17 0V54Q0 70 17 54V0Z|open?red M-17 0L-7-3V63L-17 54Z|!open?red M-17 0V54Q0 70 17 54V0Z
  |!open?gold o 11 30 2.2|${padlock(22, 19)}|stone b 0 -3 50 5`;
const windows = (x = 0, y = 0) =>
  `*pane b ${x} ${y} 26 28|*oak 1.5 M${x} ${y}v28M${x - 13} ${y + 14}h26|*oak b ${x} ${y - 3} 32 4`;
const LADDER =
  "wood 4 M-14 20h28M-14 44h28M-14 68h28M-14 92h28M-14 116h28M-14 140h28M-14 162h28|*oak b 16 -4 5.5 180";

/** @type {Record<string, string>} */
export const EXITS = {
  "door 🚪": `68 122 brown wall|white b 0 0 68 122|${DOOR}`,
  archway: `72 126 wall|stone b 0 0 72 116|stone b 0 112 78 14|soot b 0 0 50 112 0|outdoors?~beyond b 0 14 50 98 0|~oak M-25 0H25L16 18H-16Z|*slate 1 M25 28h11M25 56h11M25 84h11`,
  stairs_up: `76 132 wall|stone M-38 0V100Q-36 132 0 132T38 100V0Z|soot M-31 0V99Q-30 125 0 125T31 99V0Z|~beyond M-18 72V100Q0 122 18 100V72Z
    |oak b 0 60 40 12|wood b 0 48 46 12|oak b 0 36 52 12|wood b 0 24 58 12|oak b 0 12 64 12|wood b 0 -2 72 14`,
  stairs_down: `88 58|oak M-44 0H44L36 34H-36Z|soot M-37 4H37L31 30H-31Z|wood M-37 4H37L35 12H-35Z|oak M-31 13H31L30 20H-30Z|~brick M-25 21H25L24 25H-24Z
    |*oak 3.5 M42 2V30L35 58V34M38 16V44|oak 3.5 M-35 58H35`,
  ladder_up: `84 204 brown wall|oak M-33 172H33L44 204H-44Z|open?beyond M-27 176H27L36 200H-36Z|open?own M27 176L36 200L42 164L33 146Z
    |!open?own M-27 176H27L36 200H-36Z|!open?dim 1.5 M-14 176L-18 200M0 176V200M14 176L18 200|!open?*black b 23 193 18 4|!open?black 2.5 M0 186a5 5 0 1 1 .1 0
    |${LADDER}|${padlock(170, 32)}`,
  trapdoor: `88 64 brown|stone M-44 0H44L35 34H-35Z|open?soot M-36 5H36L30 30H-30Z|open?wood 3 M-11 8V34M11 8V34M-11 15H11M-11 25H11|open?own M-30 30H30L33 64H-33Z
    |open?dim 1.5 M-15 30L-16 64M0 30V64M15 30L16 64|!open?own M-36 5H36L30 30H-30Z|!open?dim 1.5 M-18 5L-15 30M0 5V30M18 5L15 30
    |!open?*black b 19 24 16 3.5|!open?black 2.5 M0 9a6 4 0 1 0 .1 0|${padlock(6, 34)}`,
  field_gate: `96 62 white|open?own 4 M-38 14L-14 2M-38 31L-14 19M-38 48L-14 36M-14 0V38|!open?own 4.5 M-40 12H40M-40 29H40M-40 46H40M-40 12L40 46
    |*stone b 42 0 12 56 2|*stone o 42 58 6|${padlock(16, 40)}`,
  way_front: "84 20|straw M-42-4H42L35 20H-35Z|oak 1.5 M-35 0H35L31 16H-31Z|oak M-11 12H11L0 2Z",
  way_west: "56 70|oak b 0 0 6 70|pale M26 44H-16L-28 55L-16 66H26Z|oak 3 M16 55H-12M-6 60l-6-5 6-5",
  way_east: "56 70|oak b 0 0 6 70|pale M-26 44H16L28 55L16 66H-26Z|oak 3 M-16 55H12M6 60l6-5-6-5",
  way_north: "44 70|oak b 0 0 6 60|pale b 0 40 42 30 4|oak 3 M0 46V64M-7 57l7 7 7-7",
  way_south: "44 60|oak b 0 0 6 50|pale b 0 30 42 30 4|oak 3 M0 54V36M-7 43l7-7 7 7",
  house: `150 156 white wall|brick b 42 120 16 36|own b 0 0 136 88|${windows(44, 34)}|slate M-75 84L-56 140H56L75 84Z|grey 1 M-68 102H68M-62 121H62|${PORCH}`,
  shop: `150 160 pale wall|brick b -42 124 16 36|own b 0 0 136 104|*pane b 45 20 34 40|*wood b 45 20 22 10 5|*oak b 45 15 40 5|brick M-75 100L-54 146H54L75 100Z|${PORCH}
    |white M-72 68H72L66 88H-66Z|*red M12 68H32L29 88H11Z|*red M52 68H72L66 88H48Z|pane o 0 120 10`,
  inn: `170 176 white wall|brick b 44 136 18 40|own b 0 0 140 76|own b 0 76 148 48|oak 4 M-72 76H72M-68 2V76M68 2V76M-72 76V122M72 76V122M-20 76V122M20 76V122M-20 78L20 120M20 78L-20 120
    |${windows(45, 28)}|${windows(46, 87)}|straw M-84 118Q-70 150-54 164H54Q70 150 84 118Q0 112-84 118Z|wood 1.5 M-46 126l8 28M0 124V156M46 126l-8 28|${PORCH}
    |black 2 M-70 72H-86|pine b -80 48 18 21|gold b -80 53 8 10`,
  church: `150 204 stone wall|own b 0 0 146 72|slate M-76 68L-62 104H62L76 68Z|own b 0 0 60 148|dim 1.2 M-30 84H-8M10 96H30M-30 136H-14M-72 14h16M56 60h16
    |slate M-35 146L0 196L35 146Z|gold 2.5 M0 194V206M-5 201H5|white o 0 118 14|black 2 M0 128V118L7 114|*pane M42 22V48Q52 66 62 48V22Z|${PORCH}`,
  barn: `130 128 stone wall|own M-56 0V78L0 118L56 78V0Z|dim 1.2 M-56 20H-24M24 20H56M-56 44H-24M24 44H56M-40 20V44M40 44V66M-56 66H56|slate M-65 72L0 118L65 72V82L0 128L-65 82Z|pane o 0 90 8|${PORCH}`,
};
