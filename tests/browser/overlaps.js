// Runs in the page before the stage does. It stands in for the bridge and the clock, and measures what is drawn.

const RealSocket = WebSocket;
let [now, frames, socket] = [0, [], undefined];
performance.now = () => now;
window.requestAnimationFrame = (callback) => frames.push(callback);
window.WebSocket = class {
  static OPEN = 1;
  readyState = 1;
  constructor() {
    socket = this;
    // The page waits for this before it counts as connected.
    queueMicrotask(() => tell({ paused: { paused: false } }));
  }
  send() {}
};

/** What each person's latest speech is about. */
const topics = new Map();

window.tell = (message) => {
  const { perform } = message;
  if (perform?.instructions.some(({ name }) => name === "speak")) topics.set(perform.character, perform.about ?? []);
  socket.onmessage({ data: JSON.stringify(message) });
};

window.wind = (ms) => {
  now += ms;
  for (const callback of frames.splice(0)) callback(now);
  // The stage fades in after a cut.
  for (const animation of document.getElementById("stage").getAnimations()) animation.finish();
};

/** Steps through a real replay, and returns its messages, tick by tick. */
window.record = async (first, last) => {
  const { PERFORMS } = await import("/motions.js");
  const bridge = new RealSocket(`ws://${location.host}/ws`);
  const ticks = [[]];
  let [number, tick, wake] = [0, 0, undefined];
  bridge.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.timeline) tick = Number(message.timeline.tick);
    if (message.snapshot) message.snapshot.paused = false;
    if (!message.paused && !message.answer) ticks.at(-1).push(message);
    wake?.(message);
  };
  const until = (holds) =>
    new Promise((resolve, reject) => {
      wake = (message) => (message.answer?.ok === false ? reject(message.answer.refusal) : holds(message) && resolve());
      bridge.onclose = () => reject("The replay closed the link.");
      setTimeout(() => reject(`The replay stopped at tick ${tick}.`), 30000);
    });
  const ask = (request) => {
    bridge.send(JSON.stringify({ request: { number: ++number, ...request } }));
    let [isAnswered, isThere] = [false, false];
    return until(({ answer, timeline }) => {
      isAnswered ||= answer?.number === number;
      isThere ||= !!timeline;
      return isAnswered && isThere;
    });
  };
  await new Promise((resolve) => (bridge.onopen = resolve));
  bridge.send(JSON.stringify({ hello: { protocol: 1, performs: PERFORMS, engine: true, maxMessageBytes: 1 << 20 } }));
  await until(({ timeline }) => timeline);
  await ask({ seek: { tick: String(first) } });
  while (tick < last) {
    ticks.push([]);
    await ask({ step: {} });
  }
  bridge.close();
  return JSON.stringify(ticks);
};

const all = (selector) => [...document.querySelectorAll(`#stage :is(${selector})`)];
const isSeen = (node) => node.checkVisibility({ visibilityProperty: true, opacityProperty: true });
const boxed = (node) => ({ node, box: node.getBoundingClientRect() });
const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
const nameOf = (node) => {
  const owner = node.closest("[data-id]")?.dataset.id ?? node.closest("[data-piece]")?.dataset.piece;
  return `${node.id || node.classList[0] || node.closest("div").classList[0]} ${owner ?? node.textContent}`;
};

/** The eyes, the mouth and the middle, as shares of a face's box. */
const FEATURES = [[0.3, 0.45], [0.7, 0.45], [0.5, 0.55], [0.5, 0.75]];
// So that what is found at a point is whatever is painted there.
const painted = new CSSStyleSheet();
painted.replaceSync("#stage * { pointer-events: none !important } #stage svg :not(g, svg) { pointer-events: visiblePainted !important }");
document.adoptedStyleSheets = [painted];

/** Whatever is hidden in this frame. `passing` counts the faces that a walk takes behind something, or something across. */
window.measure = () => {
  const stage = document.getElementById("stage").getBoundingClientRect();
  const words = all(".bubble, .tag, .label, #caption").filter(isSeen).map(boxed);
  const faces = all(".person .face").filter(isSeen).map(boxed);
  const props = all(".art").filter(isSeen).map(boxed);
  const bubbles = words.filter(({ node }) => node.matches(".bubble"));
  const about = bubbles.flatMap(({ node }) => topics.get(node.dataset.id));
  const discussed = props.filter(({ node: { parentNode: { dataset } } }) => about.includes(dataset.door ?? dataset.id));
  const faults = [];
  let passing = 0;
  for (const [i, { node, box }] of words.entries()) {
    for (const other of [...words.slice(i + 1), ...faces, ...discussed]) {
      if (meet(box, other.box)) faults.push(`${nameOf(node)} hides ${nameOf(other.node)}`);
    }
    const isInside = box.left >= stage.left && box.right <= stage.right && box.top >= stage.top && box.bottom <= stage.bottom;
    const text = node.querySelector("span");
    if (!isInside || text?.scrollHeight > text?.clientHeight + 2) faults.push(`${nameOf(node)} is cut off`);
  }
  for (const { node, box } of faces) {
    const person = node.closest(".person");
    const isStill = (each) => each?.dataset.moving !== "true";
    const covers = FEATURES.map(([u, v]) => document.elementFromPoint(box.left + u * box.width, box.top + v * box.height))
      .filter((top) => top?.closest(".person, .art") && !person.contains(top));
    const cover = isStill(person) && covers.find((top) => isStill(top.closest(".person")) && !top.closest(".vehicle"));
    if (cover) faults.push(`${nameOf(cover)} hides ${nameOf(node)}`);
    else if (covers.length > 0) passing++;
    const feet = person.getBoundingClientRect();
    const under = isStill(person) && props.find((prop) => prop.node.parentNode.matches(".floor, .wall") && meet(prop.box, feet));
    if (under) faults.push(`${person.dataset.id} stands on ${nameOf(under.node.firstChild)}`);
  }
  const tags = words.filter(({ node }) => node.matches(".tag")).length;
  const abed = all(".person").filter(({ style }) => style.getPropertyValue("--seen") === "0").length;
  const counts = { frames: 1, faces: faces.length, abed, tags, bubbles: bubbles.length, topics: discussed.length, passing };
  return { faults, counts };
};

/** Plays recorded ticks, and measures each of their frames. */
window.play = (json, framesPerTick) => {
  const ticks = JSON.parse(json);
  const { tickMs } = ticks[0].find((message) => message.welcome).welcome;
  const [faults, counts] = [{}, {}];
  for (const [tick, messages] of ticks.entries()) {
    messages.forEach(tell);
    for (let frame = 0; frame < framesPerTick; frame++) {
      wind(tickMs / framesPerTick);
      const seen = measure();
      for (const fault of seen.faults) faults[fault] ??= tick;
      for (const [name, count] of Object.entries(seen.counts)) counts[name] = (counts[name] ?? 0) + count;
    }
  }
  return { faults, counts };
};
