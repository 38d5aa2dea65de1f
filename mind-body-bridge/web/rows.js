// Society in words: lists of people, feelings, news and tellers. Each row is a button that leads to its subject.

import { capital, html, icon } from "./dom.js";
import { groundsOf } from "./interview.js";
import { chip, figure, present, signed } from "./mind.js";
import { toneOf } from "./ties.js";

/** @import {Mind} from "./census.js" */
/** @import {Names, Part, Relationship} from "./mind.js" */
/** @import {Hearing, Rumour} from "./rumours.js" */
/** @import {Change} from "./ties.js" */

/** The sign for each way of having news at first hand. */
const BADGES = { seen: "👀", lie: "🤥", given: "📜", worked_out: "💡" };
const RELATIONS = {
  friend: "a friend",
  adversary: "an adversary",
  acquaintance: "no more than an acquaintance",
};
/** Deeper tellings are indented no further. */
const DEEPEST = 6;

/** @type {(key: string, leads: {person: string} | {claim: string}, ...parts: Part[]) => HTMLElement} */
function row(key, leads, ...parts) {
  const [[kind, id]] = Object.entries(leads);
  const spaced = present(...parts).flatMap((part) => [part, " "]);
  return html("li", { "data-key": key }, html("button", { type: "button", [`data-${kind}`]: id }, ...spaced));
}

/** @param {Part[]} parts */
const small = (...parts) => html("span", { class: "aside" }, ...present(...parts));

/** @param {string} text */
const stopped = (text) => (/[.!?]["”]?$/.test(text) ? text : `${text}.`);

/** @type {(rumour: Rumour, name: Names) => string} */
export const wordsOf = ({ text, speaker }, name) =>
  speaker ? `${capital(name(speaker))}: “${stopped(text)}”` : stopped(text);

/** @type {(rumour: Rumour) => string} */
export const reachOf = ({ knowers, told }) =>
  `${knowers} ${knowers === 1 ? "knows" : "know"}, ${told || "none"} by hearsay.`;

/** @type {(id: string, name: Names) => HTMLElement} */
export const personRow = (id, name) => row(id, { person: id }, html("span", {}, capital(name(id))));

/** @type {(rumour: Rumour, name: Names, widest: number, remark?: string) => HTMLElement} */
export const newsRow = (rumour, name, widest, remark = reachOf(rumour)) =>
  row(
    rumour.claim,
    { claim: rumour.claim },
    html("span", { class: "words" }, wordsOf(rumour, name)),
    rumour.isLie && chip("a lie", "bad"),
    rumour.isSecret && chip("secret", "strong"),
    small(html("meter", { value: rumour.knowers, max: widest, "aria-hidden": "true" }), remark),
  );

/** @type {(relationship: Relationship, other: Mind | undefined, self: string, name: string) => HTMLElement} */
export function feelingRow({ who, relation, liking, trust, best, worst }, other, self, name) {
  const returned = other?.relationships.find((each) => each.who === self);
  const cause = liking < 0 ? worst : best;
  return row(
    who,
    { person: who },
    html("b", {}, capital(name)),
    html("b", { class: `liking ${toneOf(liking)}` }, `Liking ${figure(liking)}`),
    relation !== "acquaintance" && chip(relation, relation === "friend" ? "good" : "bad"),
    small(
      cause && `“${stopped(cause.text)}” `,
      `Trust ${figure(trust)}.`,
      returned && ` Their liking: ${figure(returned.liking)}.`,
    ),
  );
}

/** @type {(change: Change, rumour: Rumour | undefined, name: Names) => HTMLElement} */
export function changeRow({ who, other, tick, claim, by = 0, relation }, rumour, name) {
  const key = `${tick} ${who} ${other} ${claim}`;
  if (claim) {
    const told = `${capital(name(other))} told ${name(who)}`;
    return row(key, { claim }, icon("💬"), told, rumour && small(wordsOf(rumour, name)));
  }
  const now = new Map(Object.entries(RELATIONS)).get(relation ?? "");
  const words = now ? `now thinks ${name(other)} ${now}` : `likes ${name(other)} ${by < 0 ? "less" : "more"}`;
  const amount = html("b", { class: `liking ${by < 0 ? "cold" : "warm"}` }, signed(by));
  return row(key, { person: who }, icon(by < 0 ? "💔" : "💚"), `${capital(name(who))} ${words}`, amount);
}

/** @param {Hearing} hearing */
export function badgeOf({ episode }) {
  if (!episode) return "";
  return new Map(Object.entries(BADGES)).get(episode.source) ?? (episode.is_believed ? "" : "🤨");
}

/** @type {(hearing: Hearing, name: Names) => string} */
export function hearingWords({ who, episode }, name) {
  const doubt =
    episode && !episode.is_believed && episode.source !== "lie" ? ", and does not believe it" : "";
  return `${capital(name(who))} ${episode ? groundsOf(episode) : "passed it on"}${doubt}.`;
}

/**
 * Each hearer goes under their teller.
 * @type {(hearings: Hearing[], name: Names, whyUnknown: (who: string) => string) => HTMLElement[]}
 */
export function tellerRows(hearings, name, whyUnknown) {
  const turns = new Map(hearings.map(({ who }, turn) => [who, turn]));
  const under = Map.groupBy(hearings, ({ teller }, turn) =>
    (turns.get(teller) ?? turn) < turn ? teller : "",
  );
  /** @type {(teller: string, depth: number) => HTMLElement[]} */
  const rows = (teller, depth) =>
    (under.get(teller) ?? []).flatMap((hearing) => {
      const { who, episode } = hearing;
      const badge = badgeOf(hearing);
      const item = row(
        who,
        { person: who },
        badge && icon(badge),
        hearingWords(hearing, name),
        !episode && small(whyUnknown(who)),
      );
      item.dataset.depth = String(Math.min(depth, DEEPEST));
      return [item, ...rows(who, depth + 1)];
    });
  return rows("", 0);
}
