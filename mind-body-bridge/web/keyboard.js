// Keeps the page within the part of a phone's screen that its keyboard leaves.

/** No browser's own bars take as much of the height as a keyboard does. */
const SQUEEZED = 0.78;

/** Sets `--seen-height` and `--seen-top` on the body, and the class `squeezed` while a keyboard is up. */
export function watchKeyboard() {
  const viewport = visualViewport;
  if (!viewport) return;
  let [width, tallest] = [0, 0];
  const measure = () => {
    // Somebody who has zoomed in wants to see less of the page, and not a smaller one.
    if (viewport.scale > 1.01) return;
    if (innerWidth !== width) [width, tallest] = [innerWidth, 0];
    tallest = Math.max(tallest, viewport.height);
    const { style, classList } = document.body;
    const isTyping = document.activeElement instanceof HTMLInputElement || classList.contains("squeezed");
    style.setProperty("--seen-height", `${viewport.height}px`);
    style.setProperty("--seen-top", `${viewport.offsetTop}px`);
    classList.toggle("squeezed", isTyping && viewport.height < tallest * SQUEEZED);
  };
  viewport.onresize = viewport.onscroll = measure;
  measure();
}
