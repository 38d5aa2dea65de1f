// Asks for a token when the bridge wants one. It is kept for this tab alone, and never goes in a URL.

import { byId, capital } from "./dom.js";
import { load, save } from "./storage.js";

const KEY = "troupe-token";

export class Token {
  value = "";
  #dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
  #input = /** @type {HTMLInputElement} */ (byId("token"));
  #button = byId("change-token");

  /** @param {() => void} onGiven */
  constructor(onGiven) {
    this.#keep(load(KEY));
    this.#button.addEventListener("click", () => this.ask(""));
    byId("token-form").addEventListener("submit", (event) => {
      event.preventDefault();
      // One that was copied from a terminal may have been wrapped.
      this.#keep(this.#input.value.replace(/\s/g, ""));
      this.#input.value = "";
      this.#dialog.close();
      onGiven();
    });
  }

  /** @param {string} reason Why the last one would not do, if it was refused. */
  ask(reason) {
    byId("token-reason").textContent = reason && this.value ? `${capital(reason)}.` : "";
    this.#button.hidden = false;
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  /** @param {string} token */
  #keep(token) {
    this.value = token;
    if (!token) return;
    this.#button.hidden = false;
    save(KEY, token);
  }
}
