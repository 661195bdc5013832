// Mouse, pen and touch as the same few gestures. Places are in pixels from the target's corner.

export function gestures(target, { press, drag, pinch, tap, hover }) {
  const down = new Map();
  let travelled = 0;
  const place = (event) => {
    const box = target.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const spread = () => {
    const [[x0, y0], [x1, y1]] = down.values();
    return Math.hypot(x1 - x0, y1 - y0) || 1;
  };
  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place(event));
    travelled = down.size > 1 ? Number.POSITIVE_INFINITY : 0;
    if (event.pointerType === "mouse") press?.(place(event));
  };
  target.onpointermove = (event) => {
    const at = place(event);
    if (!down.has(event.pointerId)) return hover?.(at);
    const [x, y] = down.get(event.pointerId);
    const by = [(at[0] - x) / down.size, (at[1] - y) / down.size];
    const before = down.size > 1 && spread();
    down.set(event.pointerId, at);
    travelled += Math.hypot(...by);
    if (before) pinch(spread() / before, at);
    drag(at, by, Boolean(before) || event.shiftKey || event.buttons > 1);
  };
  target.onpointerup = (event) => {
    if (down.delete(event.pointerId) && travelled < 5) tap?.(place(event));
  };
  target.onpointercancel = (event) => down.delete(event.pointerId);
  target.onpointerleave = () => hover?.(null);
  target.oncontextmenu = (event) => event.preventDefault();
  // The wheel scrolls the page until the player has been clicked. A touchpad's pinch comes with ctrlKey.
  const wheel = (event) => {
    if (!event.ctrlKey && !target.closest(".player").matches(":focus-within")) return;
    event.preventDefault();
    pinch(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.2)), place(event));
  };
  target.addEventListener("wheel", wheel, { passive: false });
}
