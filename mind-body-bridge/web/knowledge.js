// What a mind holds: threads, constraints, duties, obligations, annotations, episodes, relationships and beliefs.

import { capital, html, LIST } from "./dom.js";
import {
  aside,
  chip,
  code,
  figure,
  line,
  particulars,
  present,
  reasoned,
  sentence,
  signed,
  spaced,
  titled,
  whereWritten,
} from "./mind.js";

/** @import {Duty, Episode, Names, Part, Portrait, Written} from "./mind.js" */

// A search finds the rest.
const MOST_BELIEFS = 200;

/** @type {(key: string, ...parts: Part[]) => Node} */
const entry = (key, ...parts) => html("div", { class: "entry", "data-key": key }, ...present(...parts));

/** @param {string[]} steps */
const numbered = (steps) => steps.length > 0 && html("ol", {}, ...steps.map((step) => html("li", {}, step)));

/** @param {Portrait} portrait */
export const threads = (portrait) =>
  portrait.threads.map(({ behaviour, faculty, rank, reason, stepped, waits_until: until, next }) =>
    entry(
      `${faculty} ${behaviour}`,
      line(...titled({ behaviour, faculty, rank })),
      aside(
        reasoned(reason).Reason,
        ` Its last step was at tick ${stepped}${until === null ? "" : `, and it waits until ${until}`}.`,
      ),
      particulars({ Next: numbered(next) }),
    ),
  );

/** @param {Portrait} portrait */
export const constraints = (portrait) =>
  portrait.constraints.map(({ text, whence, since, until }) =>
    entry(
      text,
      html("b", {}, capital(spaced(text))),
      aside(`From ${whence}, since tick ${since}${until === null ? "" : ` and until ${until}`}.`),
    ),
  );

/** @type {(portrait: Portrait, name: Names) => Node[]} */
export function roles({ roles, duties, written }, name) {
  return [...new Set([...roles, ...duties.map(({ role }) => role)])].map((role) => {
    const own = duties.filter((duty) => duty.role === role);
    return entry(
      role,
      line(
        html("b", {}, capital(spaced(role))),
        roles.includes(role) ? chip("holds it", "good") : chip("knows of it"),
      ),
      ...own.map((each) => duty(each, written, name)),
    );
  });
}

/** @type {(duty: Duty, written: Written, name: Names) => Node} */
function duty({ concept, called, theory, steps, jobs, proof, taught, origin, is_followed }, written, name) {
  const summary = line(
    capital(called || spaced(concept)),
    taught && chip(`taught by ${taught.name}`, "strong"),
    !is_followed && chip("not followed"),
    jobs.length > 0 && chip(`${jobs.length} to do`, "good"),
  );
  return html(
    "details",
    { class: "duty", "data-key": concept },
    html("summary", {}, summary),
    particulars({
      Taught:
        taught && `By ${taught.name} at tick ${taught.tick}, with ${name(taught.example)} as the example.`,
      Rules: theory.length > 0 && html("div", { class: "rules" }, ...theory.map(code)),
      Steps: numbered(steps),
      Proof: proof.length > 0 && tree(proof),
      "To do": jobs.length > 0 && sentence(LIST.format(jobs.map(name))),
      Written: whereWritten(origin, written),
    }),
  );
}

/** @param {string[]} lines Each is indented under the one that it supports. */
function tree(lines) {
  const root = html("ul", { class: "proof" });
  /** @type {{indent: number, item: HTMLElement}[]} */
  let above = [];
  for (const text of lines) {
    const [indent, item] = [text.search(/\S/), html("li", {}, code(text.trim()))];
    above = above.filter((each) => each.indent < indent);
    const parent = above.at(-1)?.item;
    (parent ? (parent.querySelector("ul") ?? parent.appendChild(html("ul"))) : root).append(item);
    above.push({ indent, item });
  }
  return root;
}

/** @type {(portrait: Portrait, name: Names) => Node[]} */
export const obligations = (portrait, name) =>
  portrait.obligations.map(({ debtor, creditor, kind, plan }) =>
    entry(
      `${debtor} ${creditor} ${kind}`,
      line(
        `${capital(name(debtor))} owes ${name(creditor)}:`,
        html("b", {}, spaced(kind)),
        plan && chip(`plan ${plan}`),
      ),
    ),
  );

/** @param {Portrait} portrait */
export const annotations = ({ annotations, written }) =>
  annotations.map(({ id, what, feels, behaviours }) =>
    entry(
      `${id} ${what}`,
      line(html("b", {}, id), code(what)),
      particulars({
        Feels: Object.entries(feels)
          .map(([name, value]) => `${name} ${signed(value)}`)
          .join(", "),
        Lends: behaviours.filter((behaviour) => behaviour !== id).join(", "),
        Written: Object.hasOwn(written, id) && code(written[id]),
      }),
    ),
  );

/** @param {Episode} episode */
const recounted = ({ text, grounds }) => `${text}. ${capital(grounds)}.`;

/** @param {Portrait} portrait */
export const episodes = (portrait) =>
  portrait.episodes.map(({ claim, text, source, grounds, strength, credence, occasions, ...flags }) =>
    entry(
      `${source} ${claim}`,
      line(
        html("b", {}, text),
        chip(spaced(source), source === "lie" ? "bad" : ""),
        source !== "lie" && !flags.is_believed && chip("doubted", "bad"),
        flags.is_secret && chip("secret", "strong"),
      ),
      aside(`${capital(grounds)}. Strength ${strength}, credence ${credence}.`),
      particulars({ Habit: numbered(occasions.map((occasion) => capital(occasion))) }),
    ),
  );

/** @param {Portrait} portrait */
export const relationships = (portrait) =>
  portrait.relationships.map(({ who, name, relation, familiarity, liking, trust, best, worst }) =>
    entry(
      who,
      line(html("b", {}, name), chip(relation)),
      aside(`Liking ${figure(liking)}, trust ${figure(trust)}, familiarity ${familiarity}.`),
      particulars({ For: best && recounted(best), Against: worst && recounted(worst) }),
    ),
  );

/** @type {(portrait: Portrait, search: string, kind: string) => Node[]} `kind` is `seen`, `remembered` or empty. */
export function beliefs(portrait, search, kind) {
  const words = search.toLowerCase().split(/\s+/);
  const found = portrait.beliefs
    .map(({ fact, in_view }) => ({ fact, how: in_view ? "seen" : "remembered" }))
    .filter(
      ({ fact, how }) => (!kind || how === kind) && words.every((word) => fact.toLowerCase().includes(word)),
    );
  const shown = found.slice(0, MOST_BELIEFS);
  const items = shown.map(({ fact, how }) =>
    html("li", { "data-key": fact }, code(fact), " ", chip(how, how === "seen" ? "good" : "")),
  );
  const rest = found.length - shown.length;
  const remark =
    found.length === 0 ? "No belief matches." : rest > 0 ? `And ${rest} more. Search to find them.` : "";
  return [html("ul", { class: "facts" }, ...items), aside(remark)];
}
