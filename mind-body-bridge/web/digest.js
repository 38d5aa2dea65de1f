// Sums up events that the viewer did not see.

/** @import {Perform} from "./protocol.js" */

const MOST_PLACES = 4;
const LINES_PER_PLACE = 2;

/**
 * The few events that mattered most in the few places that mattered most, each in order of time.
 * @param {Perform[]} missed Oldest first.
 * @returns {{place: string, lines: string[]}[]}
 */
export function digest(missed) {
  const places = [...Map.groupBy(missed, ({ place }) => place)].map(([place, events]) => {
    // The latest of each kind of act stands for the others, so that one long conversation is one line.
    const ranked = events.toSorted((a, b) => weight(a) - weight(b));
    const kinds = [...new Map(ranked.map((event) => [event.act, event])).values()];
    const best = kinds.sort((a, b) => weight(b) - weight(a)).slice(0, LINES_PER_PLACE);
    const lines = events
      .filter((event) => best.includes(event))
      .map(({ headline, text }) => headline || text);
    return { place, lines: [...new Set(lines)], weight: best.reduce((sum, event) => sum + weight(event), 0) };
  });
  return places.sort((a, b) => b.weight - a.weight).slice(0, MOST_PLACES);
}

/** @param {Perform} event News comes first, and what is said to somebody before what is done alone. */
const weight = ({ interest, headline, to }) => interest + (headline ? 100 : 0) + (to ? 10 : 0);
