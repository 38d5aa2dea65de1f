// Reads speech aloud with the browser's own voices, if the viewer asks for it.

import { clamp } from "./maths.js";

/** @import {Instruction} from "./protocol.js" */

const ASK_FOR_ONLINE =
  "This browser has no voice on this device. Its other voices may send the story's words to an online " +
  "service. Use them anyway?";

/** A voice that sends nothing away, and an English one if there is one. */
function localVoice() {
  const local = speechSynthesis.getVoices().filter((voice) => voice.localService);
  return local.find((voice) => voice.lang.startsWith("en")) ?? local.at(0);
}

export class Voice {
  #on = false;
  #mayGoOnline = false;

  /** @param {HTMLElement} button */
  constructor(button) {
    button.hidden = !("speechSynthesis" in window);
    // A browser may list its voices only some time after it is first asked.
    if (!button.hidden) localVoice();
    button.onclick = () => {
      const isWanted = !this.#on;
      this.#mayGoOnline = isWanted && !localVoice() && confirm(ASK_FOR_ONLINE);
      this.#on = isWanted && (this.#mayGoOnline || !!localVoice());
      button.setAttribute("aria-pressed", String(this.#on));
      speechSynthesis.cancel();
    };
  }

  /** @param {Instruction} speech */
  speak({ text, params }) {
    if (!this.#on) return;
    const voice = localVoice();
    if (!voice && !this.#mayGoOnline) return;
    // A queue of lines would fall ever further behind the story.
    if (speechSynthesis.pending) speechSynthesis.cancel();
    const utterance = new SpeechSynthesisUtterance(text);
    utterance.voice = voice ?? null;
    utterance.pitch = clamp((params.pitch ?? 100) / 100, 0.1, 2);
    utterance.rate = clamp((params.rate ?? 100) / 100, 0.5, 2);
    speechSynthesis.speak(utterance);
  }
}
