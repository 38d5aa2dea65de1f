// Brings part of the page into line with a fresh drawing, and leaves focus, selection and folds alone.

/**
 * A child stays if the drawing has one with its `data-key`, or else one of its kind in the same turn.
 * @type {(parent: Element, drawn: Node[]) => void}
 */
export function patch(parent, drawn) {
  const [had, wanted] = [keyed([...parent.childNodes]), keyed(drawn)];
  const hadFocus = parent.contains(document.activeElement);
  for (const [key, node] of had) if (!wanted.has(key)) parent.removeChild(node);
  let next = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const node = had.get(key) ?? fresh;
    if (node !== fresh) copy(fresh, node);
    // To move a node is to lose the focus and the selection in it, so the others go round it.
    if (node === next || (node !== fresh && isInUse(node))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (hadFocus && !parent.contains(document.activeElement))
    parent.closest("details")?.querySelector("summary")?.focus({ preventScroll: true });
}

/** @param {Node[]} nodes */
function keyed(nodes) {
  /** @type {Map<string, number>} */
  const turns = new Map();
  return new Map(
    nodes.map((node) => {
      const kind = `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
      turns.set(kind, (turns.get(kind) ?? 0) + 1);
      return [`${turns.get(kind)} ${kind}`, node];
    }),
  );
}

/** @type {(from: Node, to: Node) => void} */
function copy(from, to) {
  if (!(from instanceof Element && to instanceof Element)) {
    if (to.nodeValue !== from.nodeValue) to.nodeValue = from.nodeValue;
    return;
  }
  for (const name of new Set([...from.getAttributeNames(), ...to.getAttributeNames()])) {
    const value = from.getAttribute(name);
    if (name === "open" || value === to.getAttribute(name)) continue;
    if (value === null) to.removeAttribute(name);
    else to.setAttribute(name, value);
  }
  patch(to, [...from.childNodes]);
}

/** @param {Node} node */
function isInUse(node) {
  const selection = getSelection();
  return (
    node.contains(document.activeElement) ||
    (!selection?.isCollapsed && !!selection?.containsNode(node, true))
  );
}
