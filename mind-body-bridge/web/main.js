// Starts the stage, and hands each message from the bridge to the part that it concerns.

import { Cast } from "./cast.js";
import { Clock } from "./clock.js";
import { byId } from "./dom.js";
import { Driver } from "./driver.js";
import { Link } from "./link.js";
import { PERFORMS } from "./motions.js";
import { Page } from "./page.js";
import { PROTOCOL } from "./protocol.js";
import { Scene } from "./scene.js";
import { Token } from "./token.js";

/** @import {Entity, Message, Snapshot} from "./protocol.js" */

const query = new URLSearchParams(location.search);
const drives = query.has("drive") ? ["*"] : [];
const link = new Link();
const token = new Token(() => link.restart());
const clock = new Clock();
const scene = new Scene();
const cast = new Cast(scene);
const driver = new Driver(link, clock);
const page = new Page(link, cast, query);

/** @type {Entity[]} The parts of a snapshot so far. The old scene stays up until the new one is whole. */
let arriving = [];
let connected = false;
let lockstep = false;

/** @param {Message} message */
function receive({ welcome, snapshot, update, perform, cancel, paused, offers, gaveUp, told, warning }) {
  if (welcome) {
    lockstep = welcome.tickMs === 0;
    page.start = welcome.start;
    page.direct.welcome(welcome.moods);
  } else if (snapshot) {
    gather(snapshot);
  } else if (update) {
    scene.update(update.entities, update.removed);
    cast.refresh();
    page.refresh();
  } else if (perform) {
    driver.perform(perform);
    cast.perform(perform, clock.now());
    page.narrate(perform, clock.now());
  } else if (cancel) {
    driver.cancel(cancel.id);
    for (const actor of cast.actors.values()) actor.cancel(cancel.id);
  } else if (paused) {
    pause(paused.paused);
  } else if (offers?.offers) {
    page.direct.offer(offers.character, offers.offers);
  } else if (gaveUp) {
    page.direct.note(gaveUp.reason);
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
  page.stage.hush();
  page.refresh();
  driver.sensing = !lockstep;
  if (!connected) {
    page.direct.resume();
    page.play.resume();
  }
  connected = true;
  pause(part.paused);
}

/** @param {boolean} paused */
function pause(paused) {
  clock.pause(paused);
  driver.retime();
  announce(paused ? "paused" : "live", paused ? "⏸️ Paused" : "");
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
link.open(() => ({ ...hello, token: token.value }), receive, lost);
if (drives.length > 0) driver.watch(cast);
frame();
