// The page round the stage: its mode, which place it shows, and the address that leads back to both.

import { Direct } from "./direct.js";
import { byId, html, set, sync, title } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Play } from "./play.js";
import { Reasons } from "./reasons.js";
import { isPerson } from "./scene.js";
import { Stage } from "./stage.js";
import { describe } from "./story.js";
import { toast } from "./toast.js";

/** @import {Cast} from "./cast.js" */
/** @import {Link} from "./link.js" */
/** @import {Perform} from "./protocol.js" */

const MODES = ["watch", "play", "direct", "inspect"];
// Only performances that are under way are ever sent twice.
const MOST_REMEMBERED = 200;

export class Page {
  /** Where players start, which is shown if there is no reason to show anywhere else. */
  start = "";
  #mode = "watch";
  #isReplay = false;
  /** The view that the bridge was last asked for. */
  #view = "";
  /** Where the viewer's own person was last seen. */
  #followed = "";
  /** @type {string[]} */
  #narrated = [];

  /** @param {Link} link @param {Cast} cast @param {URLSearchParams} query */
  constructor(link, cast, query) {
    this.link = link;
    this.cast = cast;
    this.scene = cast.scene;
    this.stage = new Stage(cast);
    this.play = new Play(link);
    this.direct = new Direct(link, this.scene, this.stage);
    this.inspector = new Inspector(link, this.scene);
    this.reasons = new Reasons(this.scene);
    this.inspector.character = query.get("inspect")?.toLowerCase() ?? "";
    this.reasons.onExplain = (perform) => {
      this.inspector.explain(perform);
      this.#enter("inspect");
    };
    this.play.name = query.get("play") ?? "";
    this.direct.character = query.get("direct")?.toLowerCase() ?? "";
    this.direct.free = query.has("free");
    this.play.onChange = this.direct.onChange = this.inspector.onChange = () => this.#changed();
    this.stage.onPick = (id, kind) => this.#pick(id, kind);
    for (const mode of MODES) byId(`mode-${mode}`).onclick = () => this.#enter(mode);
    this.#enter(MODES.findLast((mode) => query.has(mode)) ?? "watch");
  }

  /** The view to ask for in a hello. */
  greet() {
    this.#view = this.#mode === "play" ? "player" : "whole";
    return this.#view;
  }

  /** @param {string} view It is a player's, whatever was asked for, if the token may only play. */
  welcome(view) {
    if (view === "player" && this.#mode === "watch") this.#enter("play");
  }

  /** Play mode is sent only what the player perceives, and the other modes everything. */
  async #changeView() {
    const last = this.#view;
    const view = this.greet();
    const answer = last && last !== view && (await this.link.request({ view }));
    if (answer && !answer.ok) toast(answer.refusal);
  }

  /** @param {boolean} isReplay A replay can only be watched and inspected. */
  setReplay(isReplay) {
    if (isReplay === this.#isReplay) return;
    this.#isReplay = byId("mode-play").hidden = byId("mode-direct").hidden = isReplay;
    if (!isReplay) return;
    this.direct.take("");
    if (this.#mode !== "inspect") this.#enter("watch");
  }

  /** Call this after a snapshot. */
  restart() {
    if (this.#isReplay) {
      this.#narrated = [];
      this.reasons.clear();
    }
    this.stage.hush();
    this.inspector.forget();
    this.refresh();
  }

  /** Call this when the scene has changed. */
  refresh() {
    const places = this.scene.places();
    if (places.length > 0 && !this.scene.layout(this.stage.place)) {
      const busy = places.find((place) => this.scene.visibleIn(place).some(isPerson));
      this.stage.show((this.scene.layout(this.start)?.place ?? busy ?? places[0]).id);
    }
    sync(
      byId("places"),
      places,
      ({ id, name }) => `${id} ${name}`,
      ({ id, name }) => {
        const button = html(
          "button",
          { type: "button", "data-id": id },
          title(name),
          html("span", { class: "count" }),
        );
        button.onclick = () => this.#show(id);
        return button;
      },
    );
    for (const button of byId("places").querySelectorAll("button")) {
      const place = this.scene.get(button.dataset.id ?? "");
      const count = place ? this.scene.visibleIn(place).filter(isPerson).length : 0;
      // A player cannot tell who is in a place that she only remembers.
      const people = this.cast.viewer && !count ? "" : `, ${count} ${count === 1 ? "person" : "people"}`;
      set(button, { "aria-pressed": String(place?.id === this.stage.place) });
      set(button, { "aria-label": `${title(place?.name ?? "")}${people}` });
      button.lastElementChild?.replaceChildren(count ? String(count) : "");
    }
    describe(byId("whereabouts"), this.scene, this.stage.place);
    this.stage.refresh();
    this.direct.refresh();
    this.inspector.refresh();
  }

  /** @param {number} now */
  draw(now) {
    // Only a move takes the view along, so the viewer can still look elsewhere.
    const place = this.cast.actors.get(this.stage.mine)?.place ?? "";
    if (place !== this.#followed && this.scene.layout(place)) this.#show(place);
    this.#followed = place;
    this.stage.draw(now);
  }

  /** @param {Perform} perform @param {number} now */
  narrate(perform, now) {
    const { place, mine } = this.stage;
    const here = !perform.place || perform.place === place || perform.args.includes(place);
    // The view lags behind somebody who is walking out, but their story must not.
    if (!here && perform.place !== this.scene.get(mine)?.holder) return;
    this.stage.narrate(perform, now);
    const key = `${perform.id} ${perform.text}`;
    if (!perform.text || this.#narrated.includes(key)) return;
    this.#narrated = [...this.#narrated.slice(-MOST_REMEMBERED), key];
    this.reasons.add(perform);
  }

  /** @param {string} place */
  #show(place) {
    if (place === this.stage.place) return;
    this.stage.show(place);
    this.refresh();
    // Only the row of places may scroll, and not the page.
    const row = byId("places");
    const tab = row.querySelector("[aria-pressed=true]");
    if (tab instanceof HTMLElement) row.scrollLeft = tab.offsetLeft - row.offsetLeft - row.clientWidth / 3;
  }

  /** @param {string} mode */
  #enter(mode) {
    this.#mode = mode;
    document.body.dataset.mode = mode;
    for (const each of MODES) set(byId(`mode-${each}`), { "aria-pressed": String(each === mode) });
    for (const panel of ["play", "direct", "inspect"]) byId(panel).hidden = mode !== panel;
    this.reasons.close();
    // A player is told the story already, and a screen reader should not read it twice.
    byId("story").hidden = mode === "play";
    for (const log of [byId("story"), byId("told")]) log.scrollTop = log.scrollHeight;
    // A director may look into a puppet's mind, and come back to find it still held.
    if (mode === "inspect") this.inspector.character ||= this.direct.character;
    else if (mode !== "direct") this.direct.take("");
    this.#changeView();
    this.inspector.open(mode === "inspect");
    this.#changed();
  }

  #changed() {
    const panel = this.#mode === "inspect" ? this.inspector : this.#mode === "direct" && this.direct;
    this.stage.mine = panel ? panel.character : this.play.id;
    this.cast.viewer = this.#mode === "play" ? this.play.id : "";
    const query = new URLSearchParams(location.search);
    for (const key of [...MODES, "free"]) query.delete(key);
    if (panel) query.set(this.#mode, panel.character);
    if (this.#mode === "direct" && this.direct.free) query.set("free", "");
    if (this.#mode === "play") query.set("play", this.play.name);
    history.replaceState(null, "", query.size > 0 ? `?${query}` : location.pathname);
    this.refresh();
  }

  /** @type {Stage["onPick"]} */
  #pick(id, kind) {
    if (this.#mode === "inspect" && this.scene.get(id)?.kind === "character") {
      this.inspector.pick(id);
    } else if (this.#mode === "direct" && this.direct.character) {
      if (id !== this.direct.character) this.direct.direct(`go ${id}`);
    } else if (this.#mode === "direct" && this.scene.get(id)?.kind === "character") {
      this.direct.take(id);
    } else if (this.#mode === "play" && this.play.name && this.#followed === this.stage.place) {
      const way = this.scene.layout(this.stage.place)?.exits.find((exit) => exit.to === id)?.way;
      const verb = kind === "spot" ? "go to" : "look at";
      this.play.type(kind === "exit" ? `go ${way}` : `${verb} ${this.scene.name(id)}`);
    } else if (kind === "exit" && this.scene.layout(id)) {
      this.#show(id);
    }
  }
}
