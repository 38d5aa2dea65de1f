// The story's lines as things to ask about, and the card that says why one happened.

import { byId, html, set } from "./dom.js";
import { code, line, particulars, reasoned } from "./mind.js";
import { isAtEnd, write } from "./story.js";

/** @import {Perform} from "./protocol.js" */
/** @import {Scene} from "./scene.js" */

const SOURCES = new Map(Object.entries({ player: "A player", world: "The world", direction: "A direction" }));

export class Reasons {
  /** @type {(perform: Perform) => void} */
  onExplain = () => {};

  #log = byId("story");
  #card = byId("reason");
  /** @type {WeakMap<Element, Perform>} */
  #performs = new WeakMap();
  /** @type {HTMLElement | undefined} The line that the card is about. */
  #asked;
  /** The log stands still while the card is open. */
  #wasFollowing = false;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.#log.onclick = ({ target }) => {
      // Somebody who drags across a line wants its words.
      if (target instanceof HTMLElement && !getSelection()?.toString()) this.#open(target);
    };
    this.#log.onkeydown = (event) => this.#press(event);
    byId("reason-close").onclick = () => this.#leave();
    this.#card.onkeydown = ({ key }) => {
      if (key === "Escape") this.#leave();
    };
  }

  /** @param {Perform} perform @param {string} scene A heading, for the first line after a cut. */
  add(perform, scene) {
    // The log is one stop for Tab, and the arrows go through its lines.
    const line = set(write(this.#log, perform.text, "", scene), {
      role: "button",
      tabindex: -1,
      "aria-haspopup": "dialog",
    });
    this.#performs.set(line, perform);
  }

  clear() {
    this.close();
    this.#log.replaceChildren();
  }

  close() {
    this.#card.hidden = true;
    this.#asked?.classList.remove("asked");
  }

  #leave() {
    this.close();
    (this.#asked?.isConnected ? this.#asked : this.#log).focus();
    if (this.#wasFollowing && !this.#log.querySelector(":focus-visible"))
      this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    const at = target instanceof HTMLElement && target !== this.#log ? target : undefined;
    const { firstElementChild: first, lastElementChild: last } = this.#log;
    const moves = {
      ArrowUp: at ? at.previousElementSibling : last,
      ArrowDown: at ? at.nextElementSibling : last,
      Home: first,
      End: last,
      Enter: at ?? last,
      " ": at ?? last,
    };
    const line = new Map(Object.entries(moves)).get(key);
    if (!(line instanceof HTMLElement)) return;
    event.preventDefault();
    if (key === "Enter" || key === " ") this.#open(line);
    else line.focus();
  }

  /** @param {HTMLElement} asked */
  #open(asked) {
    const perform = this.#performs.get(asked);
    if (!perform) return;
    if (this.#card.hidden) this.#wasFollowing = isAtEnd(this.#log);
    this.close();
    this.#asked = asked;
    asked.classList.add("asked");
    const { text, tick, source, reason, traceparent, character } = perform;
    const trace = traceparent.split("-")[1];
    byId("reason-text").textContent = text;
    byId("reason-facts").replaceChildren(
      particulars({
        Tick: tick,
        Source: SOURCES.get(source) ?? `The ${source} faculty`,
        ...reasoned(reason),
        Trace: trace ? copyable(trace) : "None. Tracing is off, or did not sample this act.",
      }),
    );
    byId("reason-explain").hidden = this.scene.get(character)?.kind !== "character" || source === "world";
    byId("reason-explain").onclick = () => {
      this.close();
      this.onExplain(perform);
    };
    this.#card.hidden = false;
    this.#card.focus();
  }
}

/** @param {string} id */
function copyable(id) {
  const [text, button] = [code(id), html("button", { type: "button", "aria-live": "polite" }, "Copy")];
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(id);
      button.textContent = "Copied";
    } catch {
      // The browser may keep the clipboard from the page, but not from its user.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
  };
  return line(text, button);
}
