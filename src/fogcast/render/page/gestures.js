/* exported listenToGestures, listenToKeys */
// Pointers and keys, turned into what they mean.

const TAP_SLACK = 8; // pixels that a pointer may wander before a tap becomes a drag

// One pointer pans, two pinch, and the wheel zooms. `on` has pan, zoom, tap, hover and leave.
function listenToGestures(canvas, on) {
  const pointers = new Map();
  let pressedAt = null; // while the press may still be a tap

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
    pressedAt = pointers.size === 1 ? { x, y } : null;
  });

  canvas.addEventListener("pointermove", ({ pointerId, pointerType, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) {
      if (pointerType === "mouse") on.hover(x, y);
      return;
    }
    if (pressedAt && Math.hypot(x - pressedAt.x, y - pressedAt.y) < TAP_SLACK) return;
    pressedAt = null;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(pointerId, { x, y });
    if (other) {
      const apart = (from) => Math.max(Math.hypot(from.x - other.x, from.y - other.y), 1);
      on.zoom(apart({ x, y }) / apart(last), other.x, other.y);
    } else {
      on.pan(x - last.x, y - last.y);
    }
  });

  // Not on "click", which a browser holds back from a tap that closely follows a swipe.
  canvas.addEventListener("pointerup", ({ pointerId }) => {
    if (pointers.delete(pointerId) && pressedAt) on.tap(pressedAt.x, pressedAt.y);
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && on.leave());

  const onWheel = (event) => {
    event.preventDefault();
    const byLines = event.deltaMode !== 0;
    on.zoom(Math.exp(-event.deltaY / (byLines ? 15 : 500)), event.offsetX, event.offsetY);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

// A command is {keys, run}, and perhaps its `button`'s id, and `when` it applies. The first that applies is run.
function listenToKeys(commands) {
  for (const { button, run } of commands) {
    if (button) document.getElementById(button).addEventListener("click", () => run());
  }
  addEventListener("keydown", (event) => {
    const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift ${event.key}` : event.key;
    const pressesButton = [" ", "Enter"].includes(key) && event.target.matches?.("button, summary");
    const isInDialog = document.querySelector("dialog[open]") && key !== "?";
    if (pressesButton || isInDialog || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commands.find(({ keys, when }) => keys.includes(key) && (when?.() ?? true));
    if (!command) return;
    event.preventDefault();
    command.run();
  });
}
