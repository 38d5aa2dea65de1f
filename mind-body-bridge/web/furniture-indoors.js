// Drawings of what stands in a room. See furniture.js for the notation.

const LEGS = "*dim b 33 0 6 32|dim b 0 26 72 7";
const TABLE = `${LEGS}|own M-42 33H42L36 43H-36Z|own b 0 30 86 5`;
const FLAMES = "fire M-13 8Q-18 20-8 30Q-6 22-3 22Q-3 32 3 38Q6 27 12 23Q18 14 12 8Z";
const CORE = "~flame M-6 9Q-8 17 1 24Q9 15 6 9Z";
const HEARTH = `stone b 0 0 84 66|soot M-26 0V36Q0 58 26 36V0Z|slate 1 M-42 18h16M-42 38h16M26 18h16M26 38h16
  |oak b 0 64 96 8|gold b -32 72 5 11|blue o 28 79 6 7|oak 6 M-16 5L16 9M-16 9L16 5`;
const SHELVES = "oak b 0 0 84 4|oak b 0 30 84 4";
const COUNTER = `dim b 0 0 92 38|*own b 23 6 36 25|own M-50 40H50L45 48H-45Z|pale b 0 37 102 5`;
const FRAME = "gold b 0 0 56 46 2|~glass b 0 5 46 36 0";

/** @type {Record<string, string>} */
export const INDOORS = {
  "table worktable workbench surface": `86 44 top=38|${TABLE}`,
  "round_table corner_table window_table": `96 52 white top=39|*oak 4 M45 0V50M45 20H29V0|*red b 37 19 19 5 2
    |black 5 M0 3V36M-12 1Q0 10 12 1|own o 0 39 29 8`,
  "board_table long_table": `150 54 oak top=38|*red b 42 30 24 24 6|red b 0 30 24 24 6|*dim b 62 0 7 32
    |own M-74 33H74L66 43H-66Z|own b 0 29 150 6`,
  desk: `88 48 oak top=41|*dim b 29 0 26 36|*own b 29 20 20 11|*own b 29 5 20 11|*gold o 29 26 1.5|*gold o 29 11 1.5
    |own M-44 38H44L38 47H-38Z|own b 0 34 88 5|white M-30 40h18l2 5h-17Z`,
  "chess_table chessboard": `60 60|oak 6 M0 4V32M-16 2Q0 12 16 2|white M-29 33H29L23 47H-23Z|oak b 0 29 60 5
    |~black M-28 34h14l1 6h-13ZM0 34h14l-1 6H0ZM-13 40H0v6h-12ZM13 40h13l-3 6H12Z
    |white M-16 40h9l-3 10h-3Z|white o -11.5 52 3.5|black M6 42h9l-3 10h-3Z|black o 10.5 55 3.5`,
  noughts_board: `52 76|oak 4 M-20 0L-10 74M20 0L10 74|oak b 0 26 50 46|~black b 0 30 42 38 0
    |white 1.5 M-7 33V65M7 33V65M-18 43H18M-18 55H18M-16 58l6 6m0-6l-6 6M-3 49a3 3 0 1 0 0-.1`,
  counter: `102 48 top=44|${COUNTER}`,
  bar: `102 68 oak top=44|${COUNTER}|gold 3 M-32 45V60h7M-16 45V60h7|gold b 30 44 11 14|white o 30 59 7 3
    |gold 2 M-46 5H46`,
  "sideboard dresser cabinet": `74 48 oak top=46|*dim b 29 0 6 8|own b 0 6 68 38|*dim b 16 11 27 27|*gold o 7 25 1.8|own b 0 43 74 5`,
  "cupboard wardrobe": `60 108 wall|own b 0 0 56 102|*dim b 13 8 22 86|*gold o 6 50 2|own b 0 101 62 7`,
  "chair seat 🪑": `34 58|*dim b 13 0 5 57|own b 0 46 30 9|own b 0 34 28 5|own b 0 19 34 7 2`,
  stool: `30 28 top=24|oak 4 M-11 1L-7 22M11 1L7 22M-9 9H9|own o 0 23 15 5`,
  swivel_chair: `40 62 blue|black 4 M0 6V34M-14 4H14|*black o 14 3 3|own b 0 32 30 30 9|own b 0 19 38 9 4`,
  armchair: `60 64 red|*oak b 20 0 6 7|dim b 0 14 46 50 14|own b 0 6 48 20 5|*own b 23 6 14 32 7|*~own o 8 46 1.5`,
  "sofa couch": `108 56 green|*oak b 42 0 6 7|*dim b 22 18 46 38 10|*own b 21 6 42 19 5|*own b 46 6 15 32 7
    |yellow M-34 24l20-2 3 19-20 2Z`,
  "pew settle window_seat": `92 58 oak|dim b 0 20 84 34|own 1.5 M-21 24V52M0 24V52M21 24V52|own b 0 52 88 6|own b 0 17 86 8
    |*own M38 0h8V38q-4 6-8 0Z|red b -18 24 30 6 3`,
  "bed cot 🛏️": `112 54 blue|oak b -51 0 8 54 4|oak b 51 0 8 38 4|wood b 0 8 96 9|white b 0 16 94 13 4|white o -33 33 13 7
    |own M-20 12V34Q14 39 47 32V12Z|white b -17 14 9 22 3`,
  "fireplace fireside fire 🔥": `96 86 wall|${HEARTH}|${FLAMES}|${CORE}`,
  "hearth grate mantelpiece": `96 86 wall|${HEARTH}|lit?${FLAMES}|lit?${CORE}`,
  oven: `92 110 wall|brick b 0 74 26 36|brick M-45 0V52Q-42 86 0 86T45 52V0Z|pale 1 M-45 14H45M-45 28H45M-45 44h18M27 44h18
    M-41 62h18M23 62h18M-20 0V14M20 0V14M0 14V28|soot M-24 34V50Q0 76 24 50V34Z|~fire M-20 35Q-16 56 0 58Q16 56 20 35Z
    |~flame o 0 41 11 6|stone b 0 29 60 6`,
  stove: `44 104|black b 0 48 10 56|*black b 14 0 5 10|black b 0 8 38 42 8|slate b 0 48 44 5|soot b 0 17 22 20 4
    |lit?fire b 0 17 22 20 4|black 2 M-4 18V36M4 18V36`,
  "bookcase bookshelf": `70 104 wall|oak b 0 0 70 104|~soot b 0 6 60 92|red b -22 6 9 24|blue b -11 6 10 21|gold b 0 6 9 25
    |green b 18 6 20 9|green b -20 38 12 23|pale b -8 38 9 25|red b 12 38 10 21|purple b 23 38 9 24|blue b -23 70 9 22
    |gold b -12 70 10 24|red b -1 70 9 20|white o 19 78 7 8|oak b 0 33 62 5|oak b 0 65 62 5`,
  "shelf shelves": `84 58 hung|${SHELVES}|white b -28 4 14 17 4|brick o -7 12 9 8|blue b 12 4 11 20 3|straw b 30 4 13 14 3
    |red b -26 34 16 13 2|white o -2 45 11|blue o -2 45 5|green b 26 34 13 19 4`,
  bottles: `84 60 hung|${SHELVES}|*pine M24 34h10v15l-3 4v7h-4v-7l-3-4Z|*brick M8 34h10v13l-3 4v7h-4v-7l-3-4Z
    |*grey b 28 4 12 15|*gold b 10 4 12 15|*white o 10 20 7 3`,
  loaves: `84 52 hung|${SHELVES}|*wood b 25 4 26 14 7|straw o 0 12 10 8|*straw o 28 42 11 8|wood b 0 34 28 14 7
    |pale 1.5 M-7 39l3 6M2 39l3 6M-30 9l3 6M-22 9l3 6M20 9l3 6M28 9l3 6`,
  pigeonholes: `80 64 hung|oak b 0 0 80 64|*soot b 26 4 21 26|soot b 0 4 23 26|*soot b 26 34 21 26|soot b 0 34 23 26
    |white b -26 4 13 16|wood b 26 34 16 14|pale b 0 34 12 19|wood b 2 4 16 10`,
  "pegs hooks": `70 58 hung|oak b 0 48 70 8|*gold o 24 52 2.5|gold o 0 52 2.5|blue M-24 51l-10-12-2-34h24l-2 34Z
    |red 6 M22 18L24 50L29 24`,
  "hatstand coat_pegs": `44 104|oak 4 M0 4V100M-14 1Q0 14 14 1M-15 94Q0 74 15 94|blue M-10 84l-9-10-3-38h22l-1 38Z
    |black b 14 94 15 11 3|black b 14 92 24 3`,
  portrait: `46 58 hung|gold b 0 0 46 58 2|~pine b 0 5 36 48 0|~black M-15 5Q-14 24 0 24T15 5Z|~oak o 0 36 11 12|~pale o 0 33 8 10|*~soot o 3 34 1`,
  indoor_wall: `76 124 wall|stone b 0 0 76 124|soot b 0 0 56 112 0|!open?pale b 0 0 54 111|!open?wood 1.5 M-27 28H27M-27 56H27M-27 84H27M0 0V28M-10 28V56M8 56V84|open?pale M-27 0L-8-6V116L-27 111Z`,
  indoor_car: `150 122 red wall|white b 0 0 150 122|sky b 0 0 138 116 0|~grey b 0 0 138 26 0|pale b 0 92 138 24 0|wood 1 M-69 100H69M-69 108H69
    |!away?own M-58 16V32Q-56 40-34 42L-21 62H26L41 42Q60 40 59 28V16Z|!away?glass M-26 42L-17 57H0V42Z|!away?glass M6 42V57H23L33 42Z|!away?flame o -54 31 4|!away?*black o 34 16 12|!away?*grey o 34 16 5`,
  clearing: "40 12 flat|~pale o 0 6 20 6",
  chairs: `116 58|*dim b 54 0 5 57|*dim b 28 0 5 57|*dim b 13 0 5 57|*own b 41 44 30 11|own b 0 44 30 11|*own b 41 19 33 7 2|own b 0 19 33 7 2`,
  "painting picture poster 🖼️": `56 46 hung framed|${FRAME}|~leaf M-23 5V20Q-10 30 4 18Q14 26 23 20V5Z|~yellow o 12 32 4`,
  mirror: `36 52 hung|gold o 0 26 18 26|glass o 0 26 13 21|white 2 M-6 28l8 10M-4 20l10 12`,
  clock: `36 36 hung|oak o 0 18 18|white o 0 18 14|black 2 M0 28V18L7 14`,
  "tall_clock grandfather_clock": `36 116 wall|oak b 0 0 34 18|oak b 0 18 26 62|soot b 0 26 14 46 6|gold 2 M0 70V40|gold o 0 37 5
    |oak M-18 78V106Q0 124 18 106V78Z|white o 0 95 12|black 2 M0 103V95L6 92`,
  pendulum: `24 66 hung|gold 3 M0 64V14|gold o 0 12 11|oak b 0 60 16 6`,
  "window skylight 🪟": `72 74 red hung sunny|white b 0 3 56 66|sky b 0 8 46 56 0|~glass M-23 8V16Q-8 26 6 15Q16 21 23 16V8Z|white 3 M0 9V63M-22 36H22
    |white b 0 0 64 5|*own M34 71H14Q16 42 29 30L26 8H35Z|oak 3 M-35 72H35`,
  stained_glass: `46 96 hung sunny|stone M-23 0V62Q-20 86 0 96Q20 86 23 62V0Z|sky M-17 6V61Q-15 80 0 89Q15 80 17 61V6Z|*red M0 6H17V24L0 36Z
    |*blue M17 24V52L0 36Z|gold M0 36L17 52L0 68L-17 52Z|*green M17 52V61Q16 70 12 77L0 68Z`,
  sconce: `20 48 hung|oak M-2 0H2L5 24H-5Z|black b 0 14 14 4|fire M-7 24Q-12 36 0 48Q12 36 7 24Z|~flame o 0 30 3.5 6`,
  "pillar column": `40 168 pale wall|own b 0 0 38 10|own b 0 10 26 132|dim 1.2 M-6 12V124M6 12V124|blue b 0 124 28 6|red b 0 132 28 6|own M-13 140L-20 160V168H20V160L13 140Z`,
  "frieze mural painted_figures": `92 50 hung|pale b 0 0 92 50|blue 3 M-44 4H44M-44 46H44|*brick 3 M22 9l5 12 5-12M27 21V33L17 29|*soot o 27 37 4|*white M22 17H32L29 26H25Z
    |gold o 0 34 6|soot 2 M0 9V26M-7 21H7`,
  amphora: `34 54 brick|own M-7 0Q-26 34-7 44L-10 54H10L7 44Q26 34 7 0Z|blue 3 M-14 30H14|gold 2 M-13 23H13`,
  shutter: `70 66 hung green|white b 0 0 50 66|sky b 0 5 40 56 0|open?*own b 30 2 12 62|!open?*own b 12 2 24 62
    |!open?*dim 2 M5 14h14M5 26h14M5 38h14M5 50h14`,
  "noticeboard 📌": `72 52 hung brown|oak b 0 0 72 52|own b 0 4 64 44|white b -18 18 17 23|yellow b 3 10 15 16|pink b 20 24 16 18
    |~red o -18 38 2|~blue o 3 23 2|~red o 20 39 2`,
  "whiteboard screen": `96 58 hung|grey b 0 0 96 58|~white b 0 4 88 50|blue 2 M-34 42h36M-34 32h24M-34 22h30|red 2 M12 16l9 16 6-7 9 17`,
  "blackboard menu 📋": `54 48 hung|wood b 0 0 54 48|~black b 0 4 46 40|white 1.5 M-10 37h20M-17 28h22m6 0h6M-17 20h18m10 0h6M-17 12h24m4 0h6`,
  hatch: `58 52 hung|oak b 0 3 52 49|soot b 0 7 42 40|wood b 0 26 42 21|gold b 0 29 10 3|wood b 0 0 60 6`,
  letterbox: `38 32 hung red|own b 0 0 38 32 5|soot b 0 20 24 4|white b 0 7 18 7`,
  panelling: `76 104 wall|oak b 0 0 76 104|*wood b 18 8 28 34|*wood b 18 50 28 46`,
  antlers: `56 46 hung|*pale 3.5 M3 16Q22 20 24 44M12 20L9 34M20 29L28 30M22 36L16 43|oak M-10 20H10V8L0 0L-10 8Z`,
  cobweb: `52 44 hung|white .8 M-24 44L26 42M-24 44L16 16M-24 44L-8 2M-24 44V0M-24 28Q-18 32-17 27Q-16 33-10 34Q-12 39-7 43M-24 10Q-16 16-11 10Q-8 22 6 23Q4 34 13 42|black 1 M6 23V8|black o 6 6 3`,
  radiator: `60 40 wall|grey 3 M-28 8H28M-28 32H28|*white b 5 0 9 40 4|*white b 15 0 9 40 4|*white b 25 0 9 40 4`,
  "sink basin": `54 62 wall|white b 0 0 16 28|white M-27 46H27Q26 24 0 24T-27 46Z|water o 0 46 23 4|grey 4 M8 48V58Q0 64-3 56`,
  "barrel cask keg": `46 56|own M-17 0Q-28 27-17 52H17Q28 27 17 0Z|dim 1 M-7 1Q-11 27-7 52M7 1Q11 27 7 52|slate 3 M-20 12H20M-21 39H21|dim o 0 52 17 4`,
  "crate box container 📦": `46 38 top=30|own b 0 0 46 36|dim b 0 5 36 26|own 4 M-16 7L16 29`,
  "chest trunk": `62 46 oak top=26|open?dim b 0 24 60 24 5|own b 0 0 62 26|!open?own M-31 25Q-31 42-18 42H18Q31 42 31 25Z
    |*gold b 20 0 5 26|gold b 0 17 9 10`,
  "sack flour": `42 46|pale M-17 0Q-26 22-9 35L-13 45H13L9 35Q26 22 17 0Z|oak 3 M-9 35H9|blue 2 M-12 13H12M-12 19H12`,
  trough: `76 40 top=34|*oak 5 M28 1L22 18|own M-30 14H30L38 36H-38Z|dim o 0 36 36 4`,
  "plant palm fern aspidistra": `50 70 brick|*pine M0 20Q8 52 25 50Q22 30 0 20Z|leaf M0 20Q-14 50 0 70Q14 50 0 20Z
    |*leaf M0 20Q14 38 26 30Q16 18 0 20Z|own M-10 0H10L14 20H-14Z|own b 0 17 32 6`,
  "rug carpet": `110 26 red flat|own M-55 0H55L44 26H-44Z|gold 2 M-45 4H45L39 22H-39Z|~gold M-16 13L0 7L16 13L0 19Z`,
  "doormat mat": `60 16 flat|straw M-30 0H30L25 16H-25Z|oak 1.5 M-23 4H23L21 12H-21Z`,
  tiles: `60 18 flat|white M-30 0H30L24 18H-24Z|~black M-29 1H0V9H-27ZM0 9H27L24 17H0Z`,
  "ladder loft": `36 124 wall|wood 3.5 M-13 16h26M-13 36h26M-13 56h26M-13 76h26M-13 96h26M-13 114h26|*oak b 14 0 5 124`,
  "stairs staircase": `96 130 wall|wood M-48 0V16h16V32h16V48H0V64H16V80H32V96H48V0Z|red 3 M-47 16h14M-31 32h14M-15 48H-1M1 64H15M17 80H31M33 96H47
    |oak 3 M-42 18V50L42 128V98M-14 50V76M14 66V102`,
  arch: `80 122 wall|stone M-40 0V80Q-36 112 0 122Q36 112 40 80V0Z|soot M-28 0V78Q-24 102 0 109Q24 102 28 78V0Z|pale 2 M0 106V44|red b 0 30 6 22 3`,
  "altar chancel chapel": `84 78|stone b 0 0 84 7|stone b 0 7 68 32|white b 0 32 74 11|purple b 0 14 24 29|gold 4 M0 44V76M-9 66H9
    |*white b 26 43 5 16|*flame o 26 63 2.5 4`,
  "candlestick candelabra aisle": `40 82|gold 3 M0 2V62M-10 1H10M-15 62Q0 40 15 62|*white b 15 61 5 10|white b 0 63 5 11|*flame o 15 75 2.5 4|flame o 0 78 2.5 4`,
  font: `48 54|stone b 0 0 36 7|stone b 0 7 16 22|stone M-24 50H24L20 33L8 27H-8L-20 33Z|water o 0 50 21 4`,
  "lectern eagle": `50 74|gold 5 M0 3V44M-13 2H13|*gold M0 44Q20 44 25 68Q10 66 0 56Z|gold o 0 54 7 12|gold o 0 68 5.5|orange M4 70l7-3-7-2Z`,
  "tomb sarcophagus coffin knight": `112 56 stone top=36|own b 0 0 104 32|*dim b 26 7 38 18 6|open?soot o 0 33 48 4|!open?own b 0 31 112 7
    |!open?own M-28 38V48Q10 54 40 44L46 54L49 38Z|!open?own o -37 47 10 9|open?own M34 0l8-2 15 54-8 2Z`,
  "hassock cushion": `52 34|red b -12 0 28 13 5|blue b 13 0 26 13 5|purple b 0 12 30 12 5|gold b 2 23 24 10 5`,
  "urn samovar": `60 84 top=40|oak b 0 0 56 36|pale b 0 35 60 5|grey b -12 40 26 34 8|grey o -12 76 9 4|black o -12 81 3|gold 3 M0 52h6v-4`,
  scales: `56 72|oak b 0 0 44 30|pale b 0 29 50 5|gold 3 M0 35V70M-19 66H19|*gold 1 M19 66l-8-16M19 66l8-16|*gold M10 50H28Q19 41 10 50Z`,
  trolley: `66 50 top=40|*black o 22 5 5|grey 3 M-28 12H28V48h5M-28 12V40|grey b 0 35 60 5|grey b 0 11 60 4`,
  "printer franking_machine": `54 66|grey b 0 0 48 32|slate 1.5 M-24 16H24|white b 0 50 26 16|pale b 0 32 54 22 4|soot b 0 37 34 4|green o 19 48 2`,
  "machine 🎰": `52 96 red wall|own b 0 0 50 96 7|flame b 0 78 36 11 3|white b 0 50 38 20|*~gold o 12 60 4|~red o 0 60 4|dim b 0 36 52 8|soot b 0 14 22 8`,
  "freezer fridge": `84 46 top=43|white b 0 0 82 38 4|glass b 0 36 84 9 3|blue 2 M0 10V28M-8 14L8 24M-8 24L8 14`,
  lever: `36 72|red 5 M-2 8L12 54|grey 4 M12 54L16 69|black M-18 0Q0 28 18 0Z`,
  "telescope tube 🔭": `56 80|oak 3 M0 48L-16 0M0 48L16 0M0 48V2|gold M-26 42l3-7 50 30-7 13Z`,
  "bear 🐻": `60 104 brown|*own b 12 0 18 30 7|*own o 24 58 7 15|own o 0 46 22 30|~pale o 0 42 12 18|*own o 14 97 6|own o 0 84 18 16
    |pale o 0 79 8 6|~soot o 0 82 3 2|*~soot o 7 89 2`,
};
