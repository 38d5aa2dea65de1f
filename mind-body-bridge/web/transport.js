// The controls of time under the stage: pause, step, speed, and a replay's timeline.

import { byId, html, say, set } from "./dom.js";
import { toast } from "./toast.js";

/** @import {Link} from "./link.js" */
/** @import {Timeline} from "./protocol.js" */

const SPEEDS = [10, 25, 50, 100, 200, 400, 800, 1600];
const TYPED_IN = "input:not([type=range], [type=checkbox], [type=radio]), select, dialog:modal";

export class Transport {
  #paused = false;
  /** Whether this page has paused the story. It still has during a step, when the story moves. */
  #holding = false;
  #percent = 100;
  /** @type {Timeline | undefined} */
  #timeline;
  /** @type {number | undefined} The tick that the viewer last asked for, until the replay is there. */
  #sought;

  #controls = byId("time-controls");
  #speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  #scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
    byId("pause").onclick = () => this.#toggle();
    byId("step").onclick = () => this.#step();
    this.#speed.onchange = () => this.#setSpeed(Number(this.#speed.value));
    this.#scrubber.oninput = () => this.#seek(this.#scrubber.valueAsNumber);
    document.addEventListener("keydown", (event) => this.#press(event));
    this.#show();
  }

  /** @param {boolean} lockstep Call this on each new link. */
  welcome(lockstep) {
    this.#holding = false;
    this.#timeline = undefined;
    this.#forbid(lockstep ? "A lockstep run keeps its own time." : "");
  }

  /** Finds out whether the token may pause, by asking for what is so already. */
  probe() {
    if (!this.#paused && !this.#controls.hidden) this.#ask({ pause: { paused: false } });
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.#paused = paused;
    // A replay's pause is nobody's: it also starts with one, and ends in one.
    if (paused && this.#timeline) this.#holding = false;
    this.#show();
  }

  /** @param {number} percent */
  tempo(percent) {
    this.#percent = percent;
    const speeds = [...new Set([...SPEEDS, percent])].sort((a, b) => a - b);
    if (speeds.length !== this.#speed.length || !SPEEDS.includes(percent))
      this.#speed.replaceChildren(...speeds.map((value) => html("option", { value }, `${value / 100}×`)));
    this.#speed.value = String(percent);
  }

  /** @param {Timeline} timeline */
  follow(timeline) {
    this.#timeline = timeline;
    this.#show();
  }

  get #isStill() {
    return this.#paused || this.#holding;
  }

  get #isOver() {
    return !!this.#timeline && this.#timeline.tick === this.#timeline.last;
  }

  #show() {
    const play = this.#isOver ? "Again" : this.#timeline ? "Play" : "Resume";
    const label = this.#isStill ? play : "Pause";
    say(byId("pause-label"), label);
    set(byId("pause"), { "data-still": String(this.#isStill) });
    set(byId("step"), { "aria-disabled": String(this.#isOver) });
    byId("timeline").hidden = !this.#timeline;
    if (!this.#timeline) return;
    const { first, last } = this.#timeline;
    const tick = String(this.#sought ?? this.#timeline.tick);
    set(this.#scrubber, { min: first, max: last, "aria-valuetext": `Tick ${tick} of ${last}` }).value = tick;
    byId("tick").textContent = `${tick} / ${last}`;
  }

  async #toggle() {
    const paused = !this.#isStill;
    if (!paused && this.#isOver) await this.#seek(Number(this.#timeline?.first));
    if ((await this.#hold(paused)) && !paused && this.#paused && !this.#holding)
      toast("Somebody else has paused the story, and only they can resume it.");
  }

  /** @param {boolean} paused */
  #hold(paused) {
    this.#holding = paused;
    this.#show();
    return this.#ask({ pause: { paused } });
  }

  /** The first press stops a story that is running. */
  async #step() {
    if (this.#isOver) return;
    if (!this.#isStill) return void this.#hold(true);
    if (this.#timeline) this.#holding = true;
    const answer = await this.link.request({ step: {} });
    if (answer && !answer.ok) toast(answer.refusal);
  }

  /** @param {number} percent */
  #setSpeed(percent) {
    this.tempo(percent);
    this.#ask({ speed: { percent } });
  }

  /** @param {number} tick While one seek is on its way, only the latest wish is kept. */
  async #seek(tick) {
    const isSeeking = this.#sought !== undefined;
    this.#sought = tick;
    this.#show();
    if (isSeeking) return;
    for (let asked; asked !== this.#sought; ) {
      asked = this.#sought;
      const answer = await this.link.request({ seek: { tick: String(asked) } });
      if (answer && !answer.ok) toast(answer.refusal);
    }
    this.#sought = undefined;
  }

  /** @param {object} request Says whether it was granted. */
  async #ask(request) {
    const answer = await this.link.request(request);
    if (answer && !answer.ok) {
      this.#holding = false;
      this.#forbid(`You cannot pause this story or change its speed. ${answer.refusal}`);
    }
    return answer?.ok;
  }

  /** @param {string} why Stands in place of the controls. Empty brings them back. */
  #forbid(why) {
    const hadFocus = this.#controls.contains(document.activeElement);
    this.#controls.hidden = why !== "";
    byId("time-refusal").textContent = why;
    if (why && hadFocus) byId("time-refusal").focus();
    this.#show();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || this.#controls.hidden) return;
    // A player's typing may miss the command line, and must not then stop everybody's story.
    if (document.body.dataset.mode === "play") return;
    if (target instanceof Element && target.closest(TYPED_IN)) return;
    const slower = SPEEDS.findLast((speed) => speed < this.#percent);
    const faster = SPEEDS.find((speed) => speed > this.#percent);
    if (key.toLowerCase() === "p" && !event.repeat) this.#toggle();
    else if (key === ".") this.#step();
    else if (key === "-" && slower) this.#setSpeed(slower);
    else if ((key === "+" || key === "=") && faster) this.#setSpeed(faster);
    else return;
    event.preventDefault();
  }
}
