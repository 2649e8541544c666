/* global sharpContext */
/* exported drawTimeline, frameAt */

const MARGIN = 6;
const USUAL_TOP = 9; // nats at the top of the curve, unless the game has more

function frameAt(canvas, replay, left) {
  return Math.round(((left - MARGIN) / (canvas.clientWidth - 2 * MARGIN)) * replay.last);
}

function drawTimeline(canvas, replay, side, frame) {
  const context = sharpContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const x = (at) => MARGIN + (at / Math.max(replay.last, 1)) * (width - 2 * MARGIN);
  const [top, floor] = [14, height - 17];
  const view = replay.views[side];
  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });

  replay.stageStarts.forEach((start, index) => {
    const [left, right] = [x(start), x(replay.stageStarts[index + 1] ?? replay.last)];
    const colour = replay.style.sides[replay.mover(index + 1)] ?? "#69738a";
    context.fillStyle = `${colour}1c`;
    context.fillRect(left, top, right - left - 1, floor - top);
    context.fillStyle = `${colour}b0`;
    context.fillRect(left, floor + 1, Math.max(right - left - 1, 1), 16);
    context.fillStyle = "#fff";
    if (right - left > 14) context.fillText(index + 1, (left + right) / 2, floor + 9.5);
  });

  const curve = new Path2D();
  const most = view.surprise.reduce((a, b) => Math.max(a, b), USUAL_TOP);
  view.surprise.forEach((nats, at) => curve.lineTo(x(at), floor - (nats / most) * (floor - top)));
  Object.assign(context, { strokeStyle: "#fdc74a", lineWidth: 1.5, fillStyle: "#fdc74a26" });
  context.stroke(curve);
  curve.lineTo(x(replay.last), floor);
  curve.lineTo(x(0), floor);
  context.fill(curve);

  for (const event of replay.events[side]) {
    context.fillStyle = { red: "#ff7a73", blue: "#6db1ff" }[event.side] ?? "#c7cdd8";
    if (event.kind === "kill") context.fillText("✕", x(event.frame), 6);
    if (event.kind === "sighting") context.fill(new Path2D(`M${x(event.frame) - 2} ${floor - 4} a2 2 0 1 0 0 -.01`));
  }
  context.fillStyle = "#fdc74a";
  for (const at of view.surprises) context.fill(new Path2D(`M${x(at)} ${top} l4 7 h-8 z`));
  context.fillStyle = "#fff";
  context.fillRect(x(frame) - 1, 0, 2, height);
}
