// Starts the stage, and hands each message from the bridge to the part that it concerns.

import { varyBy } from "./appearance.js";
import { Cast } from "./cast.js";
import { Clock } from "./clock.js";
import { byId } from "./dom.js";
import { Driver } from "./driver.js";
import { Link } from "./link.js";
import { PERFORMS } from "./motions.js";
import { Page } from "./page.js";
import { MAX_MESSAGE_BYTES, PROTOCOL } from "./protocol.js";
import { Scene } from "./scene.js";
import { toast } from "./toast.js";
import { Token } from "./token.js";
import { Transport } from "./transport.js";

/** @import {Entity, Message, Perform, Snapshot} from "./protocol.js" */

const query = new URLSearchParams(location.search);
const drives = query.has("drive") ? ["*"] : [];
const link = new Link();
const token = new Token(() => link.restart());
const clock = new Clock();
const scene = new Scene();
const cast = new Cast(scene);
const driver = new Driver(link);
const transport = new Transport(link);
const page = new Page(link, cast, query);

/** @type {Entity[]} The parts of a snapshot so far. The old scene stays up until the new one is whole. */
let arriving = [];
let connected = false;
let lockstep = false;

/** @param {Message} message */
function receive(message) {
  const { welcome, snapshot, update, perform, cancel, paused, tempo, timeline } = message;
  const { offers, gaveUp, told, warning, time, history } = message;
  if (welcome) {
    lockstep = welcome.tickMs === 0;
    varyBy(welcome.seed);
    page.watch.start = welcome.start;
    page.welcome(welcome.view);
    page.direct.welcome(welcome.moods);
    page.inspector.moods.lowest = welcome.moods;
    page.setReplay(false);
    transport.welcome(lockstep);
  } else if (snapshot) {
    gather(snapshot);
  } else if (update) {
    scene.update(update.entities, update.removed);
    cast.refresh();
    page.refreshSoon();
  } else if (perform) {
    driver.perform(perform);
    cast.perform(retimed(perform), clock.now());
    page.inspector.witness(perform);
    page.society.census.witness(perform);
    page.watch.witness(perform, clock.now());
    page.map.witness(retimed(perform), clock.now());
  } else if (history) {
    page.watch.recall(history.performs);
  } else if (time) {
    page.setTime(time);
  } else if (cancel) {
    driver.cancel(cancel.id);
    for (const actor of cast.actors.values()) actor.cancel(cancel.id);
  } else if (paused) {
    pause(paused.paused);
  } else if (tempo) {
    setSpeed(tempo.percent);
  } else if (timeline) {
    page.setReplay(true);
    transport.follow(timeline);
  } else if (offers?.offers) {
    page.direct.offer(offers.character, offers.offers);
  } else if (gaveUp) {
    toast(gaveUp.reason);
  } else if (message.choices) {
    page.play.menu.gather(message.choices.choices);
  } else if (told) {
    page.play.tell(told.text);
  } else if (warning) {
    console.warn(`The bridge warns (${warning.code}): ${warning.message}`);
  }
}

/** @param {Snapshot} part */
function gather(part) {
  if (part.first) {
    arriving = [];
    driver.forget();
  }
  arriving = arriving.concat(part.entities);
  if (!part.last) return;
  scene.replace(arriving);
  cast.actors.clear();
  cast.refresh();
  page.restart();
  driver.sensing = !lockstep;
  setSpeed(100);
  pause(part.paused);
  if (!connected) {
    if (token.value) transport.probe();
    page.direct.resume();
    page.play.resume();
  }
  connected = true;
}

/** @param {Perform} perform Its durations are the wall clock's, and the stage's clock may run at another rate. */
function retimed(perform) {
  /** @type {<T extends {durationMs: number}>(timed: T) => T} */
  const scaled = (timed) => ({ ...timed, durationMs: timed.durationMs * clock.rate });
  const instructions = perform.instructions.map(scaled);
  return { ...scaled(perform), elapsedMs: perform.elapsedMs * clock.rate, instructions };
}

/** @param {number} percent */
function setSpeed(percent) {
  clock.setRate(percent / 100);
  transport.tempo(percent);
}

/** @param {boolean} paused */
function pause(paused) {
  clock.pause(paused);
  driver.pause(paused);
  transport.pause(paused);
  if (paused) page.inspector.askSoon();
  announce(paused ? "paused" : "live", paused ? "Paused" : "");
}

/** @param {string} refusal */
function lost(refusal) {
  connected = false;
  driver.forget();
  if (!refusal) return announce("lost", "🔌 Reconnecting…");
  announce("refused", "🔑 This stage needs a token.");
  token.ask(refusal);
}

/** @param {string} state @param {string} notice */
function announce(state, notice) {
  if (document.body.dataset.state === state) return;
  document.body.dataset.state = state;
  byId("notice").textContent = notice;
}

function frame() {
  requestAnimationFrame(frame);
  const now = clock.now();
  cast.advance(now);
  page.draw(now);
}

const hello = { protocol: PROTOCOL, name: "The Troupe stage", performs: PERFORMS, drives };
const extras = { engine: true, maxMessageBytes: MAX_MESSAGE_BYTES };
link.open(() => ({ ...hello, ...extras, token: token.value, view: page.greet() }), receive, lost);
if (drives.length > 0) driver.watch(cast, clock);
frame();
