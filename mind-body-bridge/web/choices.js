// Sorts a player's choices into short pages, by whom or what they concern.

import { capital } from "./dom.js";

/** @typedef {{id: string, label: string, kind: string, blanks: string[]}} Choice */

/**
 * One button: a choice, or a fold of several that differ in a few words.
 * @typedef {{key: string, label: string, kind: string, choice?: Choice, folded?: Entry[]}} Entry
 */

/** The page of the choices that concern nobody and nothing in sight, such as going and waiting. */
export const HERE = "";
/** The standard library's sayings that answer what has just been said. */
const REPLIES = ["yes", "no", "maybe", "ask_why", "ask_more", "ask_source"];
/** The acts that a player needs most often. */
const STAPLES = ["look", "wait", "examine", "take"];
/** Fewer choices than this are quicker to read than to unfold. */
const LEAST_FOLDED = 4;

/** @param {Choice} choice The act's name and then its arguments. */
const termOf = ({ id }) => id.split(/[(),\s']+/).filter(Boolean);

/**
 * A choice that concerns two subjects is on the page of each.
 * @param {Choice[]} choices
 * @param {(id: string) => boolean} isSubject
 * @returns {{replies: Entry[], pages: Map<string, Entry[]>}}
 */
export function arrange(choices, isSubject) {
  /** @type {Map<string, Choice[]>} */
  const pages = new Map([[HERE, []]]);
  const replies = [];
  for (const choice of choices) {
    const [act, ...args] = termOf(choice);
    if (REPLIES.includes(act)) {
      replies.push(choice);
      continue;
    }
    const subjects = new Set(args.filter(isSubject));
    for (const subject of subjects.size > 0 ? subjects : [HERE]) {
      if (!pages.has(subject)) pages.set(subject, []);
      pages.get(subject)?.push(choice);
    }
  }
  replies.sort((a, b) => REPLIES.indexOf(termOf(a)[0]) - REPLIES.indexOf(termOf(b)[0]));
  return {
    replies: replies.map((choice) => entry(choice)),
    pages: new Map([...pages].map(([subject, page]) => [subject, inOrder(fold(page, subject), subject)])),
  };
}

/** @type {(choice: Choice, fill: string[]) => string} Its label, with dots for each blank that has no value yet. */
export function worded({ label, blanks }, fill) {
  const names = blanks.map((blank) => blank.toUpperCase());
  const filled = label.replace(/\w+/g, (word) =>
    names.includes(word) ? (fill[names.indexOf(word)] ?? "…") : word,
  );
  return filled.replace(/ …$/, "…");
}

/** @type {(choice: Choice, label?: string) => Entry} */
const entry = (choice, label = worded(choice, [])) => ({
  key: choice.id,
  label: capital(label),
  kind: choice.kind,
  choice,
});

/**
 * The ways out come first, and what is done to the subject comes before what only mentions it.
 * @type {(entries: Entry[], subject: string) => Entry[]}
 */
function inOrder(entries, subject) {
  /** @param {Entry} entry */
  const rank = ({ choice, folded }) => {
    const sample = choice ?? folded?.[0].choice;
    if (!sample || sample.blanks.length > 0) return 5;
    const [act, first] = termOf(sample);
    if (act === "go" || act === "greet") return 0;
    if (subject !== HERE && first !== subject && sample.kind === "say") return 4;
    if (folded || STAPLES.includes(act)) return 1;
    return sample.kind === "say" ? 3 : 2;
  };
  return entries.toSorted((a, b) => rank(a) - rank(b));
}

/** @type {(page: Choice[], subject: string) => Entry[]} */
function fold(page, subject) {
  const kin = Map.groupBy(page, (choice) => {
    const [act, ...args] = termOf(choice);
    if (act === "go" || choice.blanks.length > 0) return choice.id;
    // Plain questions are a family, though each has an act of its own.
    return act.startsWith("ask_") && args.length === 1 ? "ask" : `${act} ${args.indexOf(subject)}`;
  });
  return [...kin].flatMap(([key, family]) => {
    const labels = family.map(({ label }) => label.split(" "));
    const shared = sharedWords(labels);
    if (family.length < LEAST_FOLDED || shared === 0) return family.map((choice) => entry(choice));
    const folded = family.map((choice, index) => entry(choice, `…${labels[index].slice(shared).join(" ")}`));
    return { key, label: `${capital(labels[0].slice(0, shared).join(" "))}…`, kind: family[0].kind, folded };
  });
}

/** @param {string[][]} labels How many words they all begin with, short of an article or of a whole label. */
function sharedWords(labels) {
  const [first] = labels;
  let count = 0;
  while (labels.every((words) => words.length > count + 1 && words[count] === first[count])) count++;
  return /^(the|an?)$/.test(first[count - 1] ?? "") ? count - 1 : count;
}
