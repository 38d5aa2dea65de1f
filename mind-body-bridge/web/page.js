// The page round the stage: its mode, its parts, and the address that leads back to the same view.

import { Direct } from "./direct.js";
import { Directory } from "./directory.js";
import { byId, set } from "./dom.js";
import { Inspector } from "./inspector.js";
import { lightOf } from "./light.js";
import { WorldMap } from "./map.js";
import { Play } from "./play.js";
import { Reasons } from "./reasons.js";
import { has } from "./scene.js";
import { Society } from "./society.js";
import { Stage } from "./stage.js";
import { describe, keepAtEnd, timeOfDay } from "./story.js";
import { toast } from "./toast.js";
import { readAim, writeAim } from "./viewfinder.js";
import { Watch } from "./watch.js";

/** @import {Cast} from "./cast.js" */
/** @import {Link} from "./link.js" */
/** @import {Time} from "./protocol.js" */

const MODES = ["watch", "play", "direct", "inspect", "society"];

export class Page {
  #mode = "watch";
  #isReplay = false;
  /** The view that the bridge was last asked for. */
  #view = "";
  #stale = false;

  /** @param {Link} link @param {Cast} cast @param {URLSearchParams} query */
  constructor(link, cast, query) {
    this.link = link;
    this.cast = cast;
    this.scene = cast.scene;
    this.stage = new Stage(cast);
    this.play = new Play(link, this.scene);
    this.direct = new Direct(link, this.scene, this.stage);
    this.inspector = new Inspector(link, this.scene);
    this.society = new Society(link, this.scene);
    this.reasons = new Reasons(this.scene);
    this.watch = new Watch(this.stage, this.reasons);
    this.map = new WorldMap(this.scene);
    this.directory = new Directory(cast, (id) => this.map.pick(id));
    this.watch.camera.aim = readAim(query);
    this.map.open(query.has("map"));
    this.map.onPick = (id) => this.#goTo(id);
    this.map.onToggle = this.watch.onChange = () => this.#moved();
    keepAtEnd(byId("story"));
    const who = byId("who");
    who.onclick = () => set(who, { "aria-pressed": String(who.getAttribute("aria-pressed") !== "true") });
    this.inspector.character = query.get("inspect")?.toLowerCase() ?? "";
    this.reasons.onExplain = (perform) => {
      this.inspector.explain(perform);
      this.#enter("inspect");
    };
    this.society.character = query.get("society")?.toLowerCase() ?? "";
    this.society.claim = query.get("news") ?? "";
    this.society.onChange = () => this.#changed();
    byId("interview").onclick = () => {
      this.society.pick(this.inspector.character);
      this.#enter("society");
      byId("society-title").focus();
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
    if (this.#mode === "play" || this.#mode === "direct") this.#enter("watch");
  }

  /** Call this after a snapshot. */
  restart() {
    this.stage.hush();
    this.watch.restart(this.#isReplay);
    this.map.restart();
    this.inspector.forget();
    this.society.forget();
    this.refresh();
    // A replay's story starts afresh at the tick that was sought.
    this.link.request({ history: {} }).then(() => this.#isReplay || this.watch.setScene());
  }

  /** Call this when the scene has changed. A large world changes many times between two frames. */
  refreshSoon() {
    this.#stale = true;
  }

  refresh() {
    this.#stale = false;
    const { place } = this.stage;
    this.directory.refresh(place);
    if (this.map.isOpen) this.directory.list();
    describe(byId("whereabouts"), this.scene, place);
    this.watch.viewfinder.refresh(this.watch.camera.aim, place);
    this.map.refresh();
    this.stage.refresh();
    this.play.refresh();
    if (this.#mode === "direct") this.direct.refresh();
    this.inspector.refresh();
    this.society.refresh();
  }

  /** @param {Time} time */
  setTime(time) {
    const { camera } = this.watch;
    camera.tick = Math.max(camera.tick, Number(time.tick));
    this.stage.setTime(time);
    this.map.light = lightOf(time, false, true);
    byId("time").textContent = timeOfDay(time);
  }

  /** @param {number} now */
  draw(now) {
    this.watch.draw(now);
    if (this.#stale) this.refresh();
    this.map.draw(now, this.stage.place, this.watch.followed);
    if (!this.watch.isCovered) this.stage.draw(now);
  }

  /** @param {string} mode */
  #enter(mode) {
    this.#mode = mode;
    document.body.dataset.mode = mode;
    for (const each of MODES) set(byId(`mode-${each}`), { "aria-pressed": String(each === mode) });
    for (const panel of MODES.slice(1)) byId(panel).hidden = mode !== panel;
    this.reasons.close();
    // A player is told the story already, and a screen reader should not read it twice.
    byId("story").hidden = mode === "play" || mode === "society";
    if (mode === "society" && this.map.isOpen) this.map.open(false);
    for (const log of [byId("story"), byId("told")]) log.scrollTop = log.scrollHeight;
    // A director may look into a puppet's mind, and come back to find it still held.
    if (mode === "inspect") this.inspector.character ||= this.direct.character;
    else if (mode !== "direct" && mode !== "society") this.direct.take("");
    this.#changeView();
    this.play.open(mode === "play");
    this.inspector.open(mode === "inspect");
    this.society.open(mode === "society");
    this.#changed();
  }

  #changed() {
    const panel = this.#mode === "inspect" ? this.inspector : this.#mode === "direct" && this.direct;
    this.stage.mine = panel ? panel.character : this.play.id;
    this.cast.viewer = this.#mode === "play" ? this.play.id : "";
    this.watch.own = this.#mode === "watch" ? "" : this.stage.mine;
    const query = new URLSearchParams(location.search);
    for (const key of [...MODES, "free", "news"]) query.delete(key);
    if (panel) query.set(this.#mode, panel.character);
    if (this.#mode === "direct" && this.direct.free) query.set("free", "");
    if (this.#mode === "play") query.set("play", this.play.name);
    if (this.#mode === "society") query.set("society", this.society.character);
    if (this.#mode === "society" && this.society.claim) query.set("news", this.society.claim);
    this.watch.look();
    this.#moved(query);
  }

  /** Call this when the camera or the map has changed what is in sight. */
  #moved(query = new URLSearchParams(location.search)) {
    this.watch.isCovered = this.map.isOpen || this.#mode === "society";
    writeAim(query, this.watch.camera.aim);
    if (this.map.isOpen) query.set("map", "");
    else query.delete("map");
    const search = query.size > 0 ? `?${query}` : "";
    // Browsers limit how often the address may be replaced, and most cuts leave it as it is.
    if (search !== location.search) history.replaceState(null, "", search || location.pathname);
    this.refresh();
  }

  /** @param {string} id A place or a person that was picked on the map, or by name. */
  #goTo(id) {
    const { kind, holder = "" } = this.scene.get(id) ?? {};
    if (kind === "place") this.watch.visit(id);
    else if (this.watch.own) this.watch.visit(holder);
    else this.watch.aim({ kind: "follow", id });
  }

  /** @type {Stage["onPick"]} */
  #pick(id, kind) {
    if (this.#mode === "inspect" && this.scene.get(id)?.kind === "character") {
      this.inspector.pick(id);
    } else if (this.#mode === "direct" && this.direct.character) {
      if (id !== this.direct.character) this.direct.direct(`go ${id}`);
    } else if (this.#mode === "direct" && this.scene.get(id)?.kind === "character") {
      this.direct.take(id);
    } else if (this.#mode === "play" && this.play.name && this.watch.isWithOwn) {
      const exit = this.scene.layout(this.stage.place)?.exits.find(({ to }) => to === id);
      const door = this.scene.get(exit?.door ?? "");
      const verb = kind === "spot" ? "go to" : "look at";
      this.play.type(kind === "exit" ? `go ${exit?.way}` : `${verb} ${this.scene.name(id)}`);
      if (kind === "person" || kind === "thing") this.play.menu.turnTo(id);
      else if (door && !has(door, "open")) this.play.menu.turnTo(door.id);
    } else if (kind === "exit" || (kind === "person" && this.#mode === "watch")) {
      if (this.scene.get(id)) this.#goTo(id);
    }
  }
}
