// The Personality section of the Direct panel: one control for each of a character's traits.

import { byId, capital, html, sync } from "./dom.js";

/** @import {Answer, Trait} from "./protocol.js" */
/** @typedef {(direction: string) => Promise<Answer | undefined>} Send */

// Long enough for offers that were already on their way to have come and gone.
const SETTLE_MS = 1200;

/** @param {Trait} trait A control is made afresh when this changes. */
const keyOf = ({ path, choices, least, most }) => JSON.stringify([path, choices, least, most]);

export class Personality {
  /** @type {Map<string, Control>} */
  #controls = new Map();

  /** @param {Send} send */
  constructor(send) {
    this.send = send;
  }

  /** @param {Trait[]} traits */
  show(traits) {
    const before = this.#controls;
    this.#controls = new Map();
    for (const trait of traits) {
      const control = before.get(keyOf(trait)) ?? new Control(trait, this.send);
      control.follow(trait);
      this.#controls.set(keyOf(trait), control);
    }
    sync(
      byId("traits"),
      [...this.#controls],
      ([key]) => key,
      ([, control]) => control.node,
    );
    byId("personality").hidden = traits.length === 0;
  }
}

/** Shows a trait's value, except while somebody is typing another or one is on its way. */
class Control {
  static #made = 0;

  #typing = false;
  /** @type {{value: string} | undefined} */
  #sent;

  /** @param {Trait} trait @param {Send} send */
  constructor(trait, send) {
    const id = `trait-${++Control.#made}`;
    this.trait = trait;
    this.send = send;
    this.input = inputFor(trait);
    this.input.id = id;
    this.label = html("label", { for: id });
    this.refusal = html("p", { id: `${id}-refusal`, class: "refusal", role: "alert" });
    this.input.setAttribute("aria-describedby", this.refusal.id);
    // A number's control tells a screen reader its range itself.
    const range = trait.choices.length > 0 ? "" : `${trait.least} to ${trait.most}`;
    const hint = html("small", { "aria-hidden": "true" }, range);
    this.node = html("div", { class: "trait" }, this.label, hint, this.input, this.refusal);

    this.input.onchange = () => this.#commit();
    if (this.input.type !== "number") return;
    this.input.oninput = () => {
      this.#typing = true;
    };
    this.input.onblur = () => this.#stopTyping();
    this.input.onkeydown = ({ key }) => {
      if (key === "Escape") this.#stopTyping();
      // The browser sees no change if the number typed is the one that was there when the typing began.
      if (key === "Enter" && this.#typing) this.#commit();
    };
  }

  /** @param {Trait} trait */
  follow(trait) {
    if (trait.value !== this.trait.value) this.refusal.textContent = "";
    if (trait.label !== this.label.textContent) this.label.textContent = trait.label;
    this.trait = trait;
    this.#show();
  }

  get #value() {
    const { input } = this;
    if (input instanceof HTMLSelectElement) return input.value;
    if (input.type === "checkbox") return String(input.checked);
    return input.value && String(input.valueAsNumber);
  }

  #show() {
    const { input } = this;
    const { value } = this.#sent ?? this.trait;
    // Writing even the same value would disturb a caret or an open list.
    if (this.#typing || value === this.#value) return;
    if (input instanceof HTMLInputElement && input.type === "checkbox") input.checked = value === "true";
    else input.value = value;
  }

  #stopTyping() {
    this.#typing = false;
    this.#show();
  }

  async #commit() {
    const value = this.#value;
    if (value === "" || value === (this.#sent ?? this.trait).value) return this.#stopTyping();
    const sent = { value };
    this.#sent = sent;
    this.#typing = false;
    this.refusal.textContent = "";
    const answer = await this.send(`set ${this.trait.path} ${value}`);
    if (this.#sent !== sent) return;
    if (answer?.ok) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    else this.refusal.textContent = answer?.refusal ?? "The link is down, so that may not have been changed.";
    if (this.#sent === sent) this.#sent = undefined;
    this.#show();
  }
}

/** @type {(trait: Trait) => HTMLInputElement | HTMLSelectElement} */
function inputFor({ choices, least, most }) {
  if (choices.length === 0) return html("input", { type: "number", min: least, max: most, step: 1 });
  if ([...choices].sort().join() === "false,true") return html("input", { type: "checkbox" });
  const options = choices.map((value) => html("option", { value }, capital(value.replaceAll("_", " "))));
  return html("select", {}, ...options);
}
