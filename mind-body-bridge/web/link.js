// The WebSocket to the bridge, which reconnects by itself and matches answers to requests.

import { toast } from "./toast.js";

/** @import {Answer, Message} from "./protocol.js" */

const RETRY_MS = 700;
const POLICY_VIOLATION = 1008;
/** The close codes for a message that was not UTF-8, and for one that was too long. */
const UNREADABLE = [1007, 1009];

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #number = 0;
  /** @type {Map<number, (answer: Answer | undefined) => void>} */
  #waiting = new Map();
  /** @type {(() => void) | undefined} Set while it is waiting for a better token. */
  #reopen;

  /**
   * @param {() => object} hello
   * @param {(message: Message) => void} onMessage
   * @param {(refusal: string) => void} onLost With a refusal, it waits for `restart`.
   */
  open(hello, onMessage, onLost) {
    const socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}/ws`);
    this.#socket = socket;
    this.#reopen = undefined;
    /** @type {Map<number, string>} Each comes just before its answer, and is handed over with it. */
    const portraits = new Map();
    socket.onopen = () => this.send({ hello: hello() });
    socket.onmessage = (event) => {
      const message = parse(event.data);
      const { answer, inspected } = message;
      if (inspected) portraits.set(inspected.number, inspected.json);
      if (answer) {
        this.#waiting.get(answer.number)?.({ ...answer, json: portraits.get(answer.number) });
        this.#waiting.delete(answer.number);
        portraits.delete(answer.number);
      }
      onMessage(message);
    };
    socket.onclose = ({ code, reason }) => {
      for (const resolve of this.#waiting.values()) resolve(undefined);
      this.#waiting.clear();
      const reopen = () => this.open(hello, onMessage, onLost);
      if (UNREADABLE.includes(code)) toast(`The bridge could not read what this page sent: ${reason}.`);
      const isRefused = code === POLICY_VIOLATION;
      if (isRefused) this.#reopen = reopen;
      else setTimeout(reopen, RETRY_MS);
      onLost(isRefused ? reason : "");
    };
  }

  /** Says hello again, on a new socket. */
  restart() {
    if (this.#reopen) this.#reopen();
    else this.#socket?.close();
  }

  /** @param {object} message Says whether there was a link to send it on. */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  /**
   * @param {object} request
   * @returns {Promise<Answer | undefined>} Nothing if the link was lost first.
   */
  request(request) {
    const number = ++this.#number;
    return new Promise((resolve) => {
      if (this.send({ request: { number, ...request } })) this.#waiting.set(number, resolve);
      else resolve(undefined);
    });
  }
}

/** @type {(data: string) => Message} */
function parse(data) {
  try {
    return JSON.parse(data) ?? {};
  } catch {
    return {};
  }
}
