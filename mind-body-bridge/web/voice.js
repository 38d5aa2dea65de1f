// Reads speech aloud with the browser's own voices, if the viewer asks for it.

import { clamp } from "./maths.js";

/** @import {Instruction} from "./protocol.js" */

export class Voice {
  #on = false;

  /** @param {HTMLElement} button */
  constructor(button) {
    button.hidden = !("speechSynthesis" in window);
    button.onclick = () => {
      this.#on = !this.#on;
      button.setAttribute("aria-pressed", String(this.#on));
      speechSynthesis.cancel();
    };
  }

  /** @param {Instruction} speech */
  speak({ text, params }) {
    if (!this.#on) return;
    // A queue of lines would fall ever further behind the story.
    if (speechSynthesis.pending) speechSynthesis.cancel();
    const utterance = new SpeechSynthesisUtterance(text);
    // Some browsers' other voices send the words to a server.
    const voices = speechSynthesis.getVoices();
    utterance.voice = voices.find((voice) => voice.localService && voice.lang.startsWith("en")) ?? null;
    utterance.pitch = clamp((params.pitch ?? 100) / 100, 0.1, 2);
    utterance.rate = clamp((params.rate ?? 100) / 100, 0.5, 2);
    speechSynthesis.speak(utterance);
  }
}
