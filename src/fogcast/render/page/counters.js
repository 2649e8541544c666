/* global element, sharpContext */
/* exported drawCounters, counterIcon */
// Counters and their labels, on the screen. A stack stays inside its hex, and no label covers another.
// A counter is {piece, hex, text}, and perhaps its `strength`, whether it is a `ghost` that only the truth shows,
// and whether it is `chosen`. One with no `piece` is only a label, in its `colour`.

const COUNTER_SHARE = 0.8; // of a hex's width
const COUNTER_SHAPE = 0.72; // height over width
const NARROWEST_COUNTER = 5; // pixels
const WIDEST_COUNTER = 52;
const LABEL_HEIGHT = 12;
const LABELLED_SCALE = 7; // pixels a hex; below it only the chosen are labelled
const MOST_NAMED = 3; // in a stack's label
const MOST_PIPS = 6;
const CHOSEN = "#fdc74a";
const GHOST_TEXT = "#00664a";
// Where counters go that share a hex but not a side, as shares of its width.
const SHARED_PLACES = [[[0, 0]], [[0, -0.21], [0, 0.21]], [[0, -0.21], [-0.22, 0.17], [0.22, 0.17]]];
const SHARED_SHRINK = [1, 1.5, 1.9];

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// The map symbols for armour (an oval), infantry (a cross), a carrier (both), aircraft (a chevron) and a fixed piece.
function symbol(piece, width, height) {
  const path = new Path2D();
  if (piece.travel === "fixed") path.ellipse(0, 0, height * 0.1, height * 0.1, 0, 0, 2 * Math.PI);
  if (piece.travel === "vehicle") path.ellipse(0, 0, width * 0.3, height * 0.24, 0, 0, 2 * Math.PI);
  const isCrossed = piece.travel === "foot" || (piece.travel === "vehicle" && piece.carries);
  for (const sign of isCrossed || piece.travel === "air" ? [-1, 1] : []) {
    path.moveTo(sign * width * 0.36, height * 0.3);
    path.lineTo(isCrossed ? -sign * width * 0.36 : 0, -height * 0.3);
  }
  return path;
}

function drawStrength(context, { piece, strength }, width, height, colour) {
  const pips = Math.min(piece.strength, MOST_PIPS);
  for (let pip = 0; pip < pips; pip++) {
    context.fillStyle = pip < (strength * pips) / piece.strength ? colour : "#ffffffcc";
    context.fillRect(width * (0.8 * (pip / pips) - 0.38), height / 2 + 1, (0.8 * width) / pips - 1, width / 10);
  }
}

// One counter for a whole `stack` of a side, around the origin. Red's are rounded and blue's square.
function drawStack(context, style, stack, width) {
  const [top] = stack;
  const height = width * COUNTER_SHAPE;
  const colour = style.sides[top.piece.side];
  const body = new Path2D();
  body.roundRect(-width / 2, -height / 2, width, height, top.piece.side === "red" ? height * 0.34 : 1);
  if (stack.some((counter) => counter.chosen)) {
    Object.assign(context, { strokeStyle: CHOSEN, lineWidth: 8 }).stroke(body);
  }
  context.fillStyle = top.ghost ? "#ffffffe0" : colour;
  context.strokeStyle = top.ghost ? style.truth : "#fff";
  context.lineWidth = Math.min(width / 9, top.ghost ? 2.4 : 1.3);
  context.fill(body);
  context.stroke(body);
  if (width < 9) return;
  context.strokeStyle = context.fillStyle = top.ghost ? colour : "#fff";
  if (stack.length > 1) {
    context.font = `700 ${height * 0.9}px system-ui, sans-serif`;
    context.fillText(stack.length, 0, height * 0.06, width * 0.9);
    return;
  }
  context.lineWidth = Math.max(width / 17, 1);
  context.stroke(symbol(top.piece, width, height));
  if (top.strength > 0) drawStrength(context, top, width, height, colour);
}

function labelOf(stack, style) {
  const [top] = stack;
  const named = stack.length <= MOST_NAMED ? stack : stack.filter((counter) => counter.chosen || counter === top);
  const rest = stack.length - named.length;
  return {
    hex: top.hex,
    text: named.map((counter) => counter.text).join(" ") + (rest ? ` +${rest}` : ""),
    colour: top.ghost ? GHOST_TEXT : style.sides[top.piece.side],
    chosen: stack.some((counter) => counter.chosen),
  };
}

const overlap = (a, b) => Math.abs(a.x - b.x) * 2 < a.width + b.width && Math.abs(a.y - b.y) * 2 < a.height + b.height;

// Each label takes the first free place around its hex, or is left to the hex box. `taken` holds the counters' boxes.
function drawLabels(context, camera, labels, taken) {
  Object.assign(context, { font: "700 11px system-ui, sans-serif", lineWidth: 3, strokeStyle: "#fff" });
  const gap = Math.min(camera.scale, WIDEST_COUNTER / COUNTER_SHARE) * 0.42;
  for (const label of labels.sort((a, b) => Boolean(b.chosen) - Boolean(a.chosen))) {
    if (camera.scale < LABELLED_SCALE && !label.chosen) continue;
    const [x, y] = camera.toScreen(label.hex);
    const width = context.measureText(label.text).width + 3;
    const [across, down] = [gap + width / 2 + 1, gap + LABEL_HEIGHT / 2];
    const ways = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
    const places = ways.map(([dx, dy]) => ({ x: x + dx * across, y: y + dy * down, width, height: LABEL_HEIGHT }));
    const isOnScreen = (box) => box.x >= width / 2 && box.x <= camera.width - width / 2 && box.y > LABEL_HEIGHT;
    const place = places.find((box) => isOnScreen(box) && !taken.some((other) => overlap(box, other)));
    if (!place) continue;
    taken.push(place);
    context.fillStyle = label.colour;
    context.strokeText(label.text, place.x, place.y);
    context.fillText(label.text, place.x, place.y);
  }
}

// Returns the boxes of all that it drew: the counters, and then the labels.
function drawCounters(context, camera, counters) {
  const { style } = camera.board;
  const shown = counters.filter((counter) => camera.shows(counter.hex, -camera.scale));
  const labels = shown.filter((counter) => !counter.piece);
  const boxes = [];
  for (const here of grouped(shown.filter((counter) => counter.piece), (counter) => counter.hex)) {
    const stacks = grouped(here, (counter) => `${counter.piece.side} ${Boolean(counter.ghost)}`);
    const room = (camera.scale * COUNTER_SHARE) / SHARED_SHRINK[stacks.length - 1];
    const width = Math.min(Math.max(room, NARROWEST_COUNTER), WIDEST_COUNTER);
    const [x, y] = camera.toScreen(here[0].hex);
    stacks.forEach((stack, index) => {
      const [dx, dy] = SHARED_PLACES[stacks.length - 1][index];
      const box = { x: x + dx * camera.scale, y: y + dy * camera.scale, width, height: width * COUNTER_SHAPE };
      context.save();
      context.translate(box.x, box.y);
      drawStack(context, style, stack, width);
      context.restore();
      boxes.push({ ...box, hex: here[0].hex });
      labels.push(labelOf(stack, style));
    });
  }
  drawLabels(context, camera, labels, boxes);
  return boxes;
}

// A small picture of a stack, for a key.
function counterIcon(style, stack) {
  const canvas = element("canvas", "icon");
  const context = sharpContext(canvas, 28, 24);
  context.translate(14, 11);
  drawStack(context, style, stack, 23);
  return canvas;
}
