// The Direct panel, after section 3 of Hayes-Roth and van Gent's paper on Improv Puppets.

import { lineUp } from "./company.js";
import { byId, capital, html, icon, set, sync, title } from "./dom.js";
import { emblem, emojiOf } from "./emblems.js";
import { Personality } from "./personality.js";
import { Slider } from "./slider.js";
import { toast } from "./toast.js";
import { Tray } from "./tray.js";

/** @import {Link} from "./link.js" */
/** @import {Numbers, Offer, Offers} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Stage} from "./stage.js" */

const MOODS = [
  { mood: "happy", opposite: "sad", low: "😢", high: "😄" },
  { mood: "peppy", opposite: "tired", low: "😴", high: "🤩" },
  { mood: "friendly", opposite: "shy", low: "🙈", high: "🤗" },
];
const SIGNS = new Map(Object.entries({ north: "⬆️", east: "➡️", south: "⬇️", west: "⬅️", up: "⏫", down: "⏬" }));

/** @type {Offers} */
const NOTHING = {
  mood: {},
  autonomy: "",
  deeds: [],
  remarks: [],
  destinations: [],
  manners: [],
  constraints: [],
  readings: [],
  traits: [],
};

/** @param {Offer} offer */
const destination = (offer) => offer.direction.replace(/^go /, "");

export class Direct {
  /** The id of the character that is taken, or empty. */
  character = "";
  onChange = () => {};

  /** What the character is held to, or empty if it keeps its own. */
  #autonomy = "puppet";
  #free = /** @type {HTMLInputElement} */ (byId("free"));
  #offers = NOTHING;
  #sliders = MOODS.map((ends) => new Slider(ends, (text) => this.direct(text)));
  #deeds = new Tray(byId("deeds"), "⭐", (text) => this.direct(text));
  #remarks = new Tray(byId("remarks"), "💬", (text) => this.direct(text));
  #destinations = new Tray(byId("destinations"), "👣", (text) => this.direct(text));
  #manners = new Tray(byId("manners"), "🎭", (text) =>
    this.direct(this.#holding().includes(text) ? `withdraw ${text}` : text),
  );
  #personality = new Personality((text) => this.#send(text));

  /** @param {Link} link @param {Scene} scene @param {Stage} stage */
  constructor(link, scene, stage) {
    this.link = link;
    this.scene = scene;
    this.stage = stage;
    byId("sliders").append(...this.#sliders.map((slider) => slider.node));
    byId("autonomy").onchange = ({ target }) => {
      if (target instanceof HTMLInputElement) this.#autonomy = target.value;
      this.resume();
    };
    this.#free.onchange = () => this.onChange();
    byId("release").onclick = () => {
      byId("portraits").querySelector("button")?.focus();
      this.take("");
    };
  }

  /** Whether somebody who is picked keeps their own autonomy. */
  get free() {
    return this.#free.checked;
  }

  set free(free) {
    this.#free.checked = free;
    this.#autonomy = free ? "" : "puppet";
  }

  /** @param {Numbers} moods The lowest value of each mood that this world has. */
  welcome(moods) {
    for (const slider of this.#sliders) {
      slider.node.hidden = !(slider.mood in moods);
      slider.input.min = String(moods[slider.mood] ?? -100);
    }
  }

  /** @param {string} character Whom to take in place of the last, or empty for nobody. */
  take(character) {
    if (character === this.character) return;
    if (this.character) this.link.request({ release: { character: this.character } });
    this.character = character;
    this.#autonomy = this.free ? "" : "puppet";
    toast("");
    this.offer(character, NOTHING);
    this.resume();
    this.onChange();
  }

  /** Takes the character again, as on a new link. */
  async resume() {
    const { character } = this;
    if (!character) return;
    const answer = await this.link.request({ take: { character, autonomy: this.#autonomy } });
    if (!answer || answer.ok || character !== this.character) return;
    this.character = "";
    this.offer("", NOTHING);
    toast(answer.refusal);
    this.onChange();
  }

  /** @param {string} text */
  async direct(text) {
    if (!this.character) return;
    toast("");
    const answer = await this.#send(text);
    if (answer && !answer.ok) toast(answer.refusal);
  }

  /** @param {string} text */
  #send(text) {
    return this.link.request({ direct: { character: this.character, text } });
  }

  /** @param {string} character @param {Offers} offers */
  offer(character, offers) {
    if (character !== this.character) return;
    this.#offers = offers;
    for (const slider of this.#sliders) slider.follow(offers.mood[slider.mood]);
    this.#deeds.show(offers.deeds);
    this.#remarks.show(offers.remarks);
    this.#manners.show(offers.manners, this.#holding());
    this.#destinations.show(
      offers.destinations.map((offer) => ({
        ...offer,
        icon: offer.icon || this.#signTo(destination(offer)),
      })),
    );
    this.#personality.show(offers.traits);
    this.stage.offer(offers.destinations.map(destination));
    for (const input of byId("autonomy").querySelectorAll("input"))
      input.checked = input.value === (this.#autonomy || offers.autonomy);
    set(byId("controls"), { "data-autonomy": offers.autonomy });

    // The switch shows the autonomy.
    const constraints = offers.constraints.filter(({ text }) => !text.startsWith("autonomy "));
    sync(byId("constraints"), constraints, JSON.stringify, ({ text, own }) => {
      const words = capital(text.replaceAll("_", " "));
      if (own) return html("li", {}, icon("⏳"), words);
      const button = html("button", { type: "button", "aria-label": `Withdraw ${words}` }, words, icon("✕"));
      button.onclick = () => this.direct(`withdraw ${text}`);
      return html("li", {}, button);
    });
    sync(byId("readings"), offers.readings, String, (text) => html("li", {}, icon("💭"), text));
  }

  /** Call this when the scene or the character has changed. */
  refresh() {
    lineUp(byId("portraits"), this.scene, this.character, (id) => this.take(id));
    byId("controls").hidden = byId("release").hidden = !this.character;
    byId("pick").hidden = !!this.character;

    const layout = this.scene.layout(this.scene.get(this.character)?.holder ?? "");
    const beyond = layout?.exits.flatMap((exit) => this.scene.get(exit.to) ?? []) ?? [];
    sync(
      byId("everywhere"),
      [...beyond, ...(layout?.spots ?? [])],
      ({ id, name }) => `${layout?.place.id} ${id} ${name}`,
      (entity) => {
        const picture = entity.kind === "place" ? icon(this.#signTo(entity.id)) : emblem(entity);
        const button = html("button", { type: "button" }, picture, title(entity.name));
        button.onclick = () => this.direct(`go ${entity.id}`);
        return button;
      },
    );
  }

  /** @param {string} id An emoji for a destination, so that it can be told apart without reading. */
  #signTo(id) {
    const entity = this.scene.get(id);
    const here = this.scene.layout(this.scene.get(this.character)?.holder ?? "");
    const exit = here?.exits.find(({ to }) => to === id);
    return (entity && emojiOf(entity)) || (exit ? (SIGNS.get(exit.way) ?? "🚪") : "");
  }

  #holding() {
    return this.#offers.constraints.filter(({ own }) => !own).map(({ text }) => text);
  }
}
