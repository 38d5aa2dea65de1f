// The shape of a mind's portrait, which docs/lab/why.md describes, and the small parts that show it.

import { capital, html } from "./dom.js";

/** @import {Numbers} from "./protocol.js" */

/**
 * @typedef {object} Portrait
 * @property {string} character
 * @property {string} name
 * @property {number} tick
 * @property {Numbers} mood
 * @property {Numbers} norm
 * @property {string} autonomy
 * @property {string | null} doing
 * @property {number | null} wakes
 * @property {Decision} agenda
 * @property {Decision[]} decisions
 * @property {Absence | null} absence
 * @property {{text: string, claim: string | null, lie: string | null} | null} testimony
 * @property {{fact: string, in_view: boolean}[]} beliefs
 * @property {Episode[]} episodes
 * @property {Relationship[]} relationships
 * @property {{text: string, whence: string, since: number, until: number | null}[]} constraints
 * @property {Thread[]} threads
 * @property {{id: string, what: string, feels: Numbers, behaviours: string[]}[]} annotations
 * @property {string[]} roles
 * @property {Duty[]} duties
 * @property {Plan[]} plans
 * @property {Threat[]} threats
 * @property {{debtor: string, creditor: string, kind: string, plan: string | null}[]} obligations
 * @property {Written} written
 */

/** @typedef {Record<string, string>} Written The file and line of each origin. */
/** @typedef {(id: string) => string} Names */

/**
 * @typedef {object} Decision
 * @property {number} tick
 * @property {number | null} position
 * @property {string | null} act
 * @property {string | null} text
 * @property {string | null} refusal
 * @property {Numbers} mood
 * @property {number | null} winner
 * @property {string[]} calls
 * @property {Candidate[]} candidates
 */

/**
 * @typedef {object} Candidate
 * @property {string} behaviour
 * @property {string} faculty
 * @property {string} rank
 * @property {Numbers} energy
 * @property {boolean} is_running
 * @property {string | null} ruled_out
 * @property {string} reason
 * @property {string | null} cause
 * @property {string} origin
 */

/**
 * @typedef {object} Absence
 * @property {string} asked
 * @property {{behaviour: string, origin: string, why: string}[]} verdicts
 * @property {string | null} help
 */

/**
 * @typedef {object} Episode
 * @property {string} claim
 * @property {string} text
 * @property {string} source
 * @property {string} grounds
 * @property {{id: string, name: string, is_player: boolean} | null} teller
 * @property {number | null} learned
 * @property {number} strength
 * @property {number} credence
 * @property {boolean} is_believed
 * @property {boolean} is_secret
 * @property {string[]} occasions
 */

/**
 * @typedef {object} Relationship
 * @property {string} who
 * @property {string} name
 * @property {string} relation
 * @property {number} familiarity
 * @property {number} liking
 * @property {number} trust
 * @property {Episode | null} best
 * @property {Episode | null} worst
 */

/**
 * @typedef {object} Thread
 * @property {string} behaviour
 * @property {string} faculty
 * @property {string} rank
 * @property {string} reason
 * @property {number} stepped
 * @property {number | null} waits_until
 * @property {string[]} next
 */

/**
 * @typedef {object} Duty
 * @property {string} role
 * @property {string} concept
 * @property {string} called
 * @property {string[]} theory
 * @property {string[]} steps
 * @property {boolean} is_followed
 * @property {string[]} jobs
 * @property {string[]} proof
 * @property {{by: string, name: string, tick: number, example: string} | null} taught
 * @property {string} origin
 */

/**
 * A link from `null` is from the present state, and one to `null` is to the aims.
 * @typedef {object} Plan
 * @property {string} id
 * @property {string} author
 * @property {string[]} flags
 * @property {{who: string, words: string}[]} aims
 * @property {{actor: string, act: string, is_awaited: boolean}[]} steps
 * @property {{from: number | null, to: number | null, fact: string}[]} links
 */

/** @typedef {{plan: string, step: number, victim: string, link: number}} Threat */

/** @typedef {Node | string | false | null | undefined} Part What is false or empty is left out. */

/** @param {Part[]} parts */
export const present = (...parts) => /** @type {(Node | string)[]} */ (parts.filter(Boolean));

/** @param {string} text A mind's words. What it has put between backticks is a term. */
export function sentence(text) {
  // A name that begins it must keep its spelling.
  const marked = text.replace(/^[a-z]\w*(?:[._]\w+)+(?= )/, "`$&`");
  const parts = (capital(marked) + (/[.!?]["”]?$/.test(text) ? "" : ".")).split(/`([^`]+)`/);
  return html("span", {}, ...parts.map((part, index) => (index % 2 ? code(part) : part)));
}

/**
 * A reason's plain sentence, and the logic that may follow it.
 * @param {string} reason
 * @returns {{Reason: Part, Logic: Part}}
 */
export function reasoned(reason) {
  const [, words = reason, logic] = reason.match(/^(.*) Logic: (.*)$/s) ?? [];
  return { Reason: words && sentence(words), Logic: logic && (logic.includes("`") ? sentence : code)(logic) };
}

/** @param {string} id */
export const spaced = (id) => id.replaceAll("_", " ");

/** @param {number} value */
export const figure = (value) => String(value).replace("-", "−");

/** @param {number} value */
export const signed = (value) => (value < 0 ? figure(value) : `+${value}`);

/** @param {string} text */
export const code = (text) => html("code", {}, text);

/** @type {(text: string, kind?: string) => HTMLElement} */
export const chip = (text, kind = "") => html("span", { class: `chip ${kind}` }, text);

/** @param {Part[]} parts A line of things that stand apart, for a screen reader too. */
export const line = (...parts) =>
  html("span", { class: "line" }, ...present(...parts).flatMap((part) => [part, " "]));

/** @param {{behaviour: string, faculty: string, rank: string}} run Its name, and what that does not tell. */
export const titled = ({ behaviour, faculty, rank }) => [
  html("b", {}, behaviour),
  behaviour.split(".")[0] !== faculty && chip(faculty),
  rank !== "free" && chip(rank, "strong"),
];

/** @param {Part[]} parts */
export const aside = (...parts) => html("p", { class: "aside" }, ...present(...parts));

/** @param {Record<string, Part>} rows */
export const particulars = (rows) =>
  html(
    "dl",
    {},
    ...Object.entries(rows).flatMap(([key, value]) =>
      value ? html("div", { "data-key": key }, html("dt", {}, key), html("dd", {}, value)) : [],
    ),
  );

/** @type {(origin: string, written: Written) => Part} */
export const whereWritten = (origin, written) =>
  origin &&
  (Object.hasOwn(written, origin)
    ? line(code(written[origin]), html("span", { class: "aside" }, origin))
    : code(origin));
