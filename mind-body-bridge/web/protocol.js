// The shapes of the messages in proto/troupe/v1/render.proto, as far as the stage reads them.

export const PROTOCOL = 1;
/** Room for the largest portrait. */
export const MAX_MESSAGE_BYTES = 1 << 20;

/** @typedef {Record<string, number>} Numbers */

/**
 * @typedef {object} Entity
 * @property {string} id
 * @property {string} kind
 * @property {string} name
 * @property {string} look
 * @property {string} holder
 * @property {string} spot
 * @property {number} x
 * @property {number} y
 * @property {string[]} classes
 * @property {string[]} facts
 * @property {Record<string, string>} exits
 * @property {Record<string, string>} doors For each way out that has a door, the door's id.
 * @property {string} icon
 * @property {string} colour
 * @property {string} picture
 * @property {Bearing} [bearing]
 */

/**
 * @typedef {object} Bearing
 * @property {string} shape
 * @property {Numbers} mood
 * @property {Numbers} face
 * @property {Numbers} params
 * @property {Record<string, string>} appearance Only the keys that the author gave.
 */

/**
 * @typedef {object} Perform
 * @property {string} id
 * @property {string} character
 * @property {string} place
 * @property {string} tick
 * @property {string} act
 * @property {string[]} args
 * @property {string} text
 * @property {Instruction[]} instructions
 * @property {number} durationMs
 * @property {number} elapsedMs
 * @property {boolean} drive
 * @property {boolean} attempt
 * @property {string} source
 * @property {string} reason
 * @property {string} traceparent
 * @property {number} interest How much it matters to the story, from 0 to 100.
 * @property {string} headline A short sentence for news, or else empty.
 * @property {string} to Whoever is addressed, or empty.
 * @property {string[]} about The people and things that it is about.
 */

/** @typedef {{name: string, durationMs: number, target: string, text: string, params: Numbers}} Instruction */
/** @typedef {{direction: string, label: string, icon: string}} Offer */

/**
 * @typedef {object} Offers
 * @property {Numbers} mood
 * @property {string} autonomy
 * @property {Offer[]} deeds
 * @property {Offer[]} remarks
 * @property {Offer[]} destinations
 * @property {Offer[]} manners
 * @property {{text: string, own: boolean}[]} constraints
 * @property {string[]} readings
 * @property {Trait[]} traits
 */

/**
 * With no `choices`, it is a whole number from `least` to `most`.
 * @typedef {{path: string, label: string, value: string, choices: string[], least: number, most: number}} Trait
 */

/** @typedef {{number: number, ok: boolean, refusal: string, json?: string}} Answer */
/** @typedef {{tick: string, first: string, last: string}} Timeline */
/**
 * `minute` is of the day, or -1 in a world without a clock. `part` is the world's word, such as `night`, or empty.
 * @typedef {{tick: string, day: number, minute: number, part: string}} Time
 */

/** @typedef {{entities: Entity[], first: boolean, last: boolean, paused: boolean}} Snapshot */

/**
 * A message from the bridge has one of these, or one that the stage does not know.
 * @typedef {object} Message
 * @property {{moods: Numbers, tickMs: number, start: string, view: string, seed: string}} [welcome]
 * @property {Snapshot} [snapshot]
 * @property {{entities: Entity[], removed: string[]}} [update]
 * @property {Perform} [perform]
 * @property {{id: string}} [cancel]
 * @property {{code: string, message: string}} [warning]
 * @property {Answer} [answer]
 * @property {{character: string, offers?: Offers}} [offers]
 * @property {{reason: string}} [gaveUp]
 * @property {{text: string}} [told]
 * @property {{choices: import("./choices.js").Choice[]}} [choices]
 * @property {{paused: boolean}} [paused]
 * @property {{percent: number}} [tempo]
 * @property {Timeline} [timeline]
 * @property {{number: number, json: string}} [inspected]
 * @property {Time} [time]
 * @property {{number: number, performs: Perform[]}} [history]
 */
