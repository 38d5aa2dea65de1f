// Builds elements. Text only ever goes in as text, so a pack or a player cannot inject markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    const text = typeof value === "number" ? String(Math.round(value * 100) / 100) : value;
    if (element.getAttribute(name) !== text) element.setAttribute(name, text);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @type {(node: Element, text: string) => void} A screen reader would read the same text out again. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element} node A touch screen leaves its last touch hovering for good, which does not count. */
export const isPointedAt = (node) => node.matches(":hover") && matchMedia("(hover: hover)").matches;

/** @param {string} emoji A picture that a screen reader passes over. */
export const icon = (emoji) => html("span", { class: "icon", "aria-hidden": "true" }, emoji);

/**
 * Shows one child for each item. Children that stay are not touched, so they keep the focus.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} build
 */
export function sync(parent, items, keyOf, build) {
  const wanted = new Map(items.map((item) => [keyOf(item), item]));
  const kept = new Map();
  const hadFocus = parent.contains(document.activeElement);
  for (const child of [...parent.children]) {
    const key = child.getAttribute("data-key") ?? "";
    if (wanted.has(key)) kept.set(key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  for (const [key, item] of wanted) {
    if (kept.has(key)) next = kept.get(key).nextElementSibling;
    else parent.insertBefore(set(build(item), { "data-key": key }), next);
  }
  // A keyboard's place in the page would otherwise be lost with the child.
  if (hadFocus && !parent.contains(document.activeElement)) {
    const near = parent.querySelector("button") ?? parent.parentElement?.querySelector("summary");
    near?.focus({ preventScroll: true });
  }
}

export const LIST = new Intl.ListFormat("en-GB");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} name A name as it stands in a sentence, to be shown on a label. */
export const title = (name) => capital(name.replace(/^(the|an?|some) /i, "").replaceAll("_", " "));
