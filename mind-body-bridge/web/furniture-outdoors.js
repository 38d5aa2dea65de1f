// Drawings of what stands in the open air. See furniture.js for the notation. Vehicles head west.

const TREE = `oak M-12 0Q-5 20-7 70H7Q5 20 12 0Z|*pine o 28 82 27 24|pine o 0 116 33 28|*leaf o 22 100 25 22|~leaf o 0 90 30 24
  |~leaf o -4 118 22 19`;
const WHEELS = "*black o 36 12 12|*grey o 36 12 5";

/** @type {Record<string, string>} */
export const OUTDOORS = {
  "tree oak chestnut 🌳": `110 144|${TREE}`,
  apple_tree: `110 144|${TREE}|*red o 30 84 4.5|red o -12 104 4.5|red o 14 120 4.5|red o 6 84 4.5|red o -34 104 4.5`,
  "spruce fir pine 🌲": `76 144|oak b 0 0 12 24|pine M-38 20L0 84L38 20Z|pine M-30 56L0 114L30 56Z|pine M-21 94L0 144L21 94Z`,
  willow: `104 128|oak M-10 0Q-2 30-6 80H6Q4 30 12 0Z|leaf M-50 30Q-58 128 0 128T50 30L40 46L32 28L22 62L0 76L-22 62L-32 28L-40 46Z
    |*pine 1.5 M14 112Q36 96 36 54M6 104Q18 92 18 74`,
  "hedge bush": `92 50|pine M-44 0Q-52 36-30 40Q-20 54-2 46Q16 56 28 42Q52 38 44 0Z|*~leaf o 22 30 10 6|~leaf o 0 18 9 5`,
  long_grass: `70 48|*straw 3 M6 0Q8 26 16 44M22 0Q24 20 34 32|*pine 3 M0 0V46M14 0Q14 20 24 38M28 0Q28 10 34 18`,
  "flowers daisies roses 🌼": `60 32 white|pine 2 M-20 0V18M0 0V25M20 0V16|*leaf o 9 6 7 3|*own o 20 19 7|own o 0 25 7|*yellow o 20 19 2.5|yellow o 0 25 2.5`,
  "marrow_bed vegetables": `76 28|oak o 0 8 38 9|*leaf o 22 20 11 8|pine o 0 13 22 9|leaf 1.5 M-17 14Q0 20 17 14M-16 10Q0 12 16 10`,
  "haycock haystack": `72 66|straw M-36 0Q-34 58 0 66Q34 58 36 0Z|wood 1.5 M-20 8l3 16M0 20V38M20 8l-3 16M-12 40l4 12M13 38l-4 12`,
  bench: `84 46|*black 4 M32 0V44|own b 0 36 80 8|own b 0 26 80 7|own b 0 16 84 7`,
  picnic_table: `92 44 top=40|*oak 5 M32 0L16 36|own b 0 16 92 6|own b 0 35 66 7`,
  pump: `52 76|stone b 0 0 52 9|pine b 4 9 15 54 3|pine o 4 65 10 5|pine 6 M-2 48H-15V42|black 3 M8 68Q22 72 24 40|water 3 M-15 36V12`,
  well: `68 92|*oak b 24 26 5 46|oak 4 M-24 58H24|pale 1.5 M0 58V46|grey b 0 37 12 10|stone b 0 0 60 30 4|slate 1 M-30 15H30M-10 0V15M12 15V30
    |brick M-34 68L-20 92H20L34 68Z`,
  "fountain ⛲": `84 70|stone b 0 0 84 16 5|water o 0 16 38 6|stone b 0 16 10 24|stone M-18 44H18Q0 28-18 44Z|*water 3 M0 46Q6 84 28 24`,
  "pond lake 🦆": `130 40|straw o 0 17 65 19|water o 0 17 59 15|white 1.5 M-36 14h14M22 10h16|white o 4 22 11 6|white o -5 30 5|orange M-9 32l-6-2 6-2Z
    |pine 2 M50 24V40M56 22l4 14`,
  puddle: `66 16 flat|water M-32 8Q-28 17-6 14Q28 20 33 8Q24-2 2 2Q-26-3-32 8Z|white 1.5 M-12 9h14`,
  stepping_stones: `84 24 flat|water o 0 12 42 12|*stone o 24 11 10 5|stone o 0 15 10 5`,
  boulder: `64 38 grey|own M-32 0L-26 22L-8 38L16 32L30 14L32 0Z|~dim M16 32L30 14L31 1H4Z`,
  "boat dinghy": `100 34 blue|own M-50 32Q-40 0-20 0H38L48 30Z|white 3 M-47 27H45|oak 3 M0 34L30 4`,
  parasol: `74 104 red|white 3 M0 0V96|white M-40 74Q0 130 40 74Z|own M-14 74Q-10 98 0 102Q10 98 14 74Z`,
  "train locomotive": `230 112 pine|red b 66 16 96 70 6|pane b 40 50 20 24|pane b 68 50 20 24|pane b 96 50 20 24|black b 66 84 100 8 4|black b -88 62 16 42
    |own b -62 24 92 46 16|own b -10 22 44 70|pane b -10 56 22 24|black b -10 90 52 7 3|gold b -56 68 16 14 6|gold 2 M-76 25V69M-48 25V69|red b -48 16 130 9
    |black o -84 13 13|black o -52 13 13|black o -12 17 17|black o 40 11 11|black o 92 11 11|grey 3 M-84 11H-12`,
  "rock cairn 🪨": `60 52|*grey o 14 10 16 10|stone o -6 24 15 9|slate o 11 24 10 7|grey o 1 37 11 7|stone o 0 47 7 5`,
  "hill ⛰️": `130 62|leaf M-65 0Q-30 62 0 62T65 0Z|pale 4 M-8 2Q22 20 0 36T2 58`,
  log: `80 30|oak b 4 0 72 28 10|wood 1.5 M-12 20H24M0 9H32|pale o -29 14 11 14|soot o -29 14 6 9`,
  "wall 🧱": `92 42 stone|own b 0 0 88 36|dim 1.2 M-44 12H44M-44 24H44M-22 0V12M14 0V12M-4 12V24M30 12V24M-26 24V36M12 24V36|dim b 0 35 92 7`,
  "gate fence stile": `78 52 white|own 4 M-32 12H32M-32 26H32M-32 40H32M-32 12L32 40|*oak b 35 0 8 52 3`,
  "signpost fingerpost 🪧": `56 84|oak b 0 0 6 84|white M-22 66H20L28 73L20 80H-22Z|white M22 48H-20L-28 55L-20 62H22Z|slate 2 M-14 73H14M-14 55H14`,
  "lamp streetlamp": `30 116|black b 0 0 14 12|black 4 M0 10V86|glass M-7 86H7L12 106H-12Z|lit?flame M-7 86H7L12 106H-12Z|black M-15 106H15L0 116Z`,
  "flagpole flag 🚩": `60 130 red|stone b 0 0 20 6|white 3.5 M0 6V128|own M2 126Q16 130 30 120Q20 112 30 104Q14 108 2 102Z`,
  maypole: `70 136|red 2 M0 124Q-10 60-34 10|blue 2 M0 124Q10 60 34 10|yellow 2 M0 124Q-4 60-17 4|pink 2 M0 124Q4 60 17 4|white b 0 0 6 130|leaf o 0 124 13 5|gold o 0 132 4`,
  "statue 🗿": `56 112|stone b 0 0 56 9|stone b 0 9 42 34|gold b 0 20 22 11|grey M-12 43L-14 76Q0 88 14 76L12 43Z|grey 6 M12 76L24 96|grey o 0 96 13`,
  sundial: `40 56|stone b 0 0 32 6|stone M-8 6H8Q2 22 8 38H-8Q-2 22-8 6Z|stone o 0 41 20 6|gold M-8 42H9V56Z`,
  "cottage house playhouse 🏠 🏡": `124 128 white wall roofed|brick b 32 96 14 32|own b 0 0 106 70|straw M-62 64Q-52 98-40 114H40Q52 98 62 64Q0 56-62 64Z
    |wood 1.5 M-34 72l6 28M0 70V102M34 72l-6 28|*pane b 34 26 22 22|*oak 1.5 M34 26V48M23 37H45|pine M-13 0V40Q0 54 13 40V0Z|gold o 7 22 1.6
    |*leaf o 36 6 15 9|*~pink o 32 9 2.5|*~red o 43 6 2.5`,
  "shed hut barn pigsty 🛖": `100 92 roofed|own M-42 0V58L0 84L42 58V0Z|dim 1.2 M-28 0V66M28 0V66M-14 56V75M14 56V75M0 56V83|soot b 0 0 38 54|slate M-50 54L0 84L50 54V63L0 93L-50 63Z`,
  "porch bandstand": `104 116 red|stone b 0 0 100 10|*white b 40 10 7 70|*white b 15 10 5 70|white 2.5 M-40 30H-15M15 30H40|own M-52 78Q-14 92 0 112Q14 92 52 78Z|gold o 0 112 4`,
  "stall 🎪": `112 104 red top=36|*oak b 46 0 5 84|wood b 0 0 98 34|*orange o 32 38 9 6|leaf o 0 38 14 6|white M-56 76H56L46 104H-46Z
    |*own M34 76H56L46 104H28Z|own M-11 76H11L9 104H-9Z`,
  "marquee tent ⛺": `150 116 roofed|white b 0 0 136 58|soot M-22 0L0 56L22 0Z|white M-75 56Q-24 74 0 102Q24 74 75 56Z|*red M18 56H46Q14 80 0 102Z|oak 2 M0 102V116|yellow M1 116l16-5-16-5Z`,
  "hive beehive 🐝": `66 52|*oak b 24 0 5 12|oak b 0 11 66 5|*straw M2 16Q0 50 16 50T30 16Z|*wood 1.5 M3 26H29M4 36H28|*soot o 16 20 4 3`,
  "pier jetty": `130 52|*oak b 56 0 7 50|*oak b 20 0 7 50|oak 2 M-56 4L-20 26M20 26L56 4|white 2.5 M-58 48H58|wood b 0 26 130 8`,
  "bridge footbridge": `116 52|water o 0 7 40 7|wood M-58 0Q0 52 58 0H42Q0 32-42 0Z|oak 3 M-54 24Q0 72 54 24M-54 4V24M54 4V24M-27 20V42M27 20V42M0 26V48`,
  swing: `96 94|*grey 1.5 M10 88V24M28 88V24|*yellow b 19 20 24 5|*red 5 M46 1L38 90H0`,
  seesaw: `104 44|blue M-12 0H12L0 24Z|red 6 M-49 8L49 34|black 3 M-36 13v10M36 32v10`,
  slide: `100 84|blue 3.5 M28 0V82M46 0V82M28 16H46M28 34H46M28 52H46M28 66H46|yellow M28 68Q6 66-12 36T-50 8V0Q-22 0-4 28T28 58Z`,
  roundabout: `88 50|red o 0 11 44 11|yellow o 0 15 42 10|*blue 3.5 M0 16V46Q30 46 32 16`,
  climbing_frame: `84 82|yellow 3.5 M-38 26H38M-38 52H38M-14 0V78M14 0V78|red 4.5 M-39 0V58Q-39 79-14 79H14Q39 79 39 58V0`,
  sandpit: `100 30|wood M-50 0H50L42 24H-42Z|pale M-43 5H43L38 21H-38Z|red M12 12h11l2 14H10Z|straw M-26 10h20l-3 12h-14Z`,
  trampoline: `84 32|*slate 3 M34 0V20M14 0V16|blue o 0 22 42 10|black o 0 23 32 6`,
  hopscotch_squares: `90 24 flat|white 2 M-44 6H-24V18H-42ZM-24 0H-2V24H-22ZM-23 12H-2M-2 6H20V18H-2M20 0H44L40 24H20ZM20 12H42`,
  tunnel: `84 52|leaf M-42 0Q-36 52 0 52T42 0Z|stone M-26 0Q-26 40 0 40T26 0Z|soot M-19 0Q-19 32 0 32T19 0Z`,
  "tyre_stack tyre": `52 46|black b 0 0 52 15 7|black b 2 14 50 15 7|black b -1 28 50 15 7|soot o -1 42 15 3`,
  "car 🚗": `128 62 red|own M-62 12V30Q-60 38-36 40L-22 61H28L44 40Q64 38 63 26V12Z|glass M-28 40L-18 56H0V40Z|glass M6 40V56H25L36 40Z|flame o -58 29 4|${WHEELS}`,
  "truck lorry van snowplough 🛻": `132 70 orange|dim b 30 14 70 28|own M-64 12V36L-46 42L-36 69H0V12Z|glass M-39 43L-32 63H-7V43Z|flame o -61 29 4|${WHEELS}`,
  "cart wagon": `150 78 seat=40|oak 4 M-38 4V30M-14 4V30M12 34L-30 40|brown o -27 36 22 13|brown M-48 38L-54 62L-42 68L-32 44Z|brown M-50 70L-72 56L-68 48L-46 54Z
    |soot 4 M-45 72L-33 50|~soot o -56 61 1.6|green b 40 24 68 26|pine 1.5 M8 37H72|wood o 42 19 19|pale o 42 19 14|oak 2 M28 19H56M42 5V33M32 9L52 29M32 29L52 9`,
  generator: `60 46|black 3 M-28 0V42H28V0|yellow b 0 6 48 30 4|black o -10 21 9|red b 13 22 10 7|grey b 12 36 8 10`,
};
