// Drawings of what can be picked up, and of small animals. See furniture.js for the notation.

/** @type {Record<string, string>} */
export const SMALL = {
  "key 🔑 🗝️": "26 14|gold 3 M-2 7H12V2M7 7V3|gold 3 M-2 7a5 5 0 1 0 0 .1",
  "book catalogue diary ledger journal 📖":
    "22 26 red ware|white b 1 0 20 24|own b 0 2 21 24|gold b 1 15 11 5",
  "letter mail postcard correspondence":
    "26 18 white|own b 0 0 26 18|slate 1 M-12 17L0 7L12 17|red o 0 7 2.5",
  "paper note flyer memo circular ticket 📜":
    "20 26 white|own b 0 0 20 26|slate 1.2 M-6 20H6M-6 15H6M-6 10H6M-6 5H1",
  "map chart blueprint 🗺️":
    "30 22 pale|own M-15 0l10 2 10-2 10 2V22l-10-2-10 2-10-2Z|red 1.5 M-10 6Q0 16 5 9M7 13l4 4m0-4l-4 4",
  "parcel cigar_box lunchbox": "28 18 ware|own b 0 0 28 18|white 1.5 M0 1V17M-13 9H13",
  "tin biscuit_tin":
    "28 26 blue top=18|open?grey o 6 20 10 7|own b 0 0 26 18 3|gold b 0 6 26 6 0|!open?grey b 0 16 28 5",
  "briefcase bag wallet suitcase": "30 26 brown|oak 2.5 M-6 19V24H6V19|own b 0 0 30 20 3|gold b 0 10 6 5",
  "basket 🧺":
    "36 32 straw top=16|dim 3 M-13 16Q0 44 13 16|own M-18 18H18L13 0H-13Z|dim 1 M-16 12H16M-14 6H14M-6 0V18M6 0V18",
  tray: "38 12 top=7 ware|dim M-16 12H16L19 6H-19Z|own b 0 0 38 7",
  "bucket scuttle 🪣": "28 32 slate|black 2 M-12 20Q0 42 12 20|own M-10 0H10L14 22H-14Z|soot o 0 22 13 3",
  "loaf bread batch 🍞": "30 16 ware|wood b 0 0 30 16 8|pale 2 M-9 7l3 6M-1 7l3 6M7 7l3 6",
  dough: "28 20|white o 0 13 11 7|brick M-14 12H14Q12 0 0 0T-14 12Z",
  "bowl soup 🥣": "26 16 ware|white M-13 12H13Q11 0 0 0T-13 12Z|orange o 0 12 12 3",
  "cake 🍰":
    "26 22 ware|white o 0 2 13 3|pale M-10 3H10V16L-10 11Z|pink M-10 10L10 13V18L-10 14Z|red o 4 19 3",
  "cup coffee mug ☕":
    "22 16 ware|white o 0 2 11 2|white 2.5 M6 12q8-2 0-7|white b 0 2 15 13 4|oak o 0 14 6 2",
  "cider tankard 🍺": "22 22 ware|grey 3 M6 15q9-3 0-10|gold b -1 0 15 18 2|white o -1 18 9 4",
  "teapot kettle tea 🫖": "32 24 blue ware|own 3.5 M-9 8L-15 17M9 16q10-3 0-11|own o 0 10 11 10|dim o 0 21 3",
  "jug jar vase 🏺":
    "24 28 brick ware|own 3 M5 22q12-4 3-13|own M-6 0Q-15 12-5 21L-8 28H7L5 21Q15 12 6 0Z|white 1.5 M-9 11H9",
  "bottle decanter wine flask 🍷":
    "18 30 purple ware|own M-8 0Q-12 13-3 17V25H3V17Q12 13 8 0Z|glass o 0 27 3.5",
  "apple 🍎": "16 18 red ware|own o 0 7 8 7|leaf M0 13q1 6 7 4q-2-5-7-4Z",
  "pan frying_pan": "44 14 ware|black 4 M6 8L21 11|black o -7 7 15 7|white o -7 8 8 4|yellow o -7 9 3 2",
  "oilcan can": "32 26 red|grey 2.5 M-5 10L-15 24|black 2 M8 13q12-2 2-10|own M-9 0H11L8 14L1 18L-6 14Z",
  "candle 🕯️": "16 28 ware|gold o 0 2 8 2.5|white b 0 3 6 16|flame o 0 23 3 5",
  "lantern oil_lamp desk_lamp signal_lamp 🪔":
    "22 36 ware|black 1.5 M-6 28Q0 42 6 28|glass b 0 4 16 22 4|lit?flame b 0 4 16 22 4|gold b 0 0 20 5|gold M-10 25H10L0 32Z",
  ceiling_lamp: "36 50 hung|black 2 M0 50V20|glass o 0 7 7|lit?flame o 0 7 7|pine M-18 8H18L5 22H-5Z",
  "bell gong 🔔": "40 56|oak 4 M-17 0V54H17V0|gold o 0 20 3|gold M-12 22Q-8 28-8 38Q0 54 8 38Q8 28 12 22Z",
  "umbrella 🌂": "18 46 blue|oak 2.5 M0 0V41q4 7 8 0|own M0 3L-8 33L0 30L8 33Z",
  "stick walking_stick": "16 46|oak 3.5 M-3 1V38q5 12 10 0",
  "hat bowler 🎩": "28 22 black ware|own o 0 3 14 3.5|own b 0 3 17 19 2|red b 0 5 17 4 0",
  "glove scarf": "20 24 red|own M-6 4V10L-11 15L-8 18L-5 15Q-4 26 3 24T8 14L6 4Z|white b 0 0 15 5",
  "rope 🪢": "36 18|straw 4 M0 3C-22 3-22 13 0 13S22 3 0 3M0 8C-16 8-16 17 0 17S16 8 0 8M8 3L18 1",
  "ball ⚽": "20 20 red|own o 0 10 10|white 3 M-8 7Q0 14 8 7",
  "coin 🪙": "14 14|gold o 0 7 7|yellow o 0 7 4",
  "bulbs tulips":
    "28 32 ware|pine 2 M-7 8V24M7 8V22|red b -7 22 9 10 4|yellow b 7 20 9 10 4|brick b 0 0 28 11",
  "radio 📻": "30 34|black 1.5 M8 18L14 34|pine b 0 0 30 20 3|pale o -6 10 6|gold o 8 13 2.5|gold o 8 6 2.5",
  winch: "42 30|red M-19 0H19L12 20H-12Z|grey o 0 18 11|black o 0 18 4|black 3 M0 18L16 27h5",
  stretcher: "84 16|oak 3 M-41 4H41M-37 14H37|orange M-32 3H32L29 15H-29Z",
  "dummy 🧍":
    "70 24|orange 7 M4 8L31 5M4 12L30 16|orange b -4 2 32 18 7|pale o -25 12 10|soot 1.2 M-30 13l3 3m0-3l-3 3M-23 13l3 3m0-3l-3 3",
  "scarab beetle 🪲": "22 22|*black 1.5 M5 5l6-3M6 10h5M5 14l6 4|gold o 0 18 4|gold o 0 9 7 9|oak 1 M0 1V17",
  "eye 👁️":
    "56 34 hung|white M-24 20Q0 38 24 20Q0 6-24 20Z|blue o 0 21 7|~soot o 0 21 3|soot 2.5 M-26 28Q0 42 27 27M-4 13V1M4 13Q16-4 24 6",
  "stars ✨": "60 34 hung|*gold M20 0l3 7 7 3-7 3-3 7-3-7-7-3 7-3Z|gold M0 12l3 8 8 3-8 3-3 8-3-8-8-3 8-3Z",
  "cat 🐈": `36 38 orange|own 4 M8 3Q22 4 16 20|own o 0 12 11 12|*own M3 32L10 39L10 27Z|own o 0 26 11 9|*~soot o 4 27 1.4|~pink o 0 24 1.5`,
  "gull bird goose 🐦":
    "36 32|orange 1.5 M-2 0V9M4 0V9|white o 1 15 13 8|grey M-3 18Q8 22 19 14Q6 8-3 18Z|white o -9 25 6|orange M-14 27l-6-2 6-2Z|~soot o -10 26 1.2",
};
