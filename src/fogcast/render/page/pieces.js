/* global SIDES */
/* exported drawMovesAndShots, drawObjectives, drawCounters */
// What stands and happens on the map. `shows(frame, column)` says whether the present view may show a piece.

const TRUTH_COLOUR = "#00a878";
const SHOT_LINGERS = 4; // frames

function drawMovesAndShots(context, map, frame, shows) {
  const { replay } = map;
  const since = replay.stageStarts[Math.max(replay.stage[frame] - 2, 0)];
  replay.pieces.forEach((piece, column) => {
    const trail = new Path2D();
    for (let at = since + 1; at <= frame; at++) {
      const [from, to] = [replay.hexes[at - 1][column], replay.hexes[at][column]];
      if (from === to || to < 0 || replay.carrier[at][column] >= 0 || !shows(at, column) || !shows(at - 1, column)) continue;
      trail.moveTo(...map.centre(from));
      trail.lineTo(...map.centre(to));
    }
    map.stroke(context, trail, `${replay.style.sides[piece.side]}88`, 2.5);
  });
  for (const [at, shooter, target, loss] of replay.shots) {
    if (at > frame || at <= frame - SHOT_LINGERS) continue;
    const before = Math.max(at - 1, 0);
    const [from, to] = [shooter, target].map((column) => (shows(before, column) ? replay.hexes[before][column] : -1));
    if (to < 0) continue;
    const [x, y] = map.centre(to);
    const shot = new Path2D();
    shot.arc(x, y, loss ? 0.85 : 0.65, 0, 2 * Math.PI);
    if (from >= 0) {
      shot.moveTo(...map.centre(from));
      shot.lineTo(x, y);
    }
    context.setLineDash([0.25, 0.2]);
    map.stroke(context, shot, "#171a20", loss ? 2.5 : 1.3);
    context.setLineDash([]);
  }
}

function drawObjectives(context, map, frame) {
  const { replay } = map;
  replay.objectives.forEach((goal, index) => {
    const [x, y] = map.centre(goal.hex);
    const star = new Path2D();
    for (let point = 0; point <= 10; point++) {
      const radius = Math.max(0.5, 8 / map.scale) * (point % 2 ? 0.45 : 1);
      star.lineTo(x + radius * Math.sin((point * Math.PI) / 5), y - radius * Math.cos((point * Math.PI) / 5));
    }
    map.fill(context, star, replay.style.sides[SIDES[replay.holders[frame][index]]] ?? "#fff");
    map.stroke(context, star, "#171a20", 1.2);
  });
}

function label(context, text, x, y, size, colour) {
  Object.assign(context, { font: `700 ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { lineWidth: 3, strokeStyle: "#fff", fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

// The map symbols for armour (an oval), infantry (a cross), a carrier (both) and aircraft (a chevron).
function symbol(piece, width, height) {
  const path = new Path2D();
  if (piece.travel === "vehicle") path.ellipse(0, 0, width * 0.3, height * 0.24, 0, 0, 2 * Math.PI);
  for (const sign of [-1, 1]) {
    if (piece.travel === "vehicle" && !piece.carries) break;
    path.moveTo(sign * width * 0.36, height * 0.3);
    path.lineTo(piece.travel === "air" ? 0 : -sign * width * 0.36, -height * 0.3);
  }
  return path;
}

// In screen pixels, so that counters stay legible at any zoom. Red's are rounded and blue's square.
function drawCounters(context, map, frame, shows, hidden) {
  const { replay } = map;
  const width = Math.min(Math.max(map.scale * 0.92, 13), 44);
  const height = width * 0.7;
  const stacked = new Map();
  replay.pieces.forEach((piece, column) => {
    const hex = replay.hexes[frame][column];
    const carrier = replay.carrierOf(frame, column);
    if (hex < 0 || !shows(frame, column) || (carrier !== undefined && shows(frame, carrier))) return;
    const depth = stacked.get(hex) ?? 0;
    stacked.set(hex, depth + 1);
    const [x, y] = map.toScreen(hex);
    const colour = replay.style.sides[piece.side];
    const ghost = hidden.get(column);
    const body = new Path2D();
    body.roundRect(-width / 2, -height / 2, width, height, piece.side === "red" ? height * 0.34 : 1);
    context.save();
    context.translate(x + depth * width * 0.3, y + depth * height * 0.75);
    Object.assign(context, { fillStyle: ghost ? "#ffffffd0" : colour, strokeStyle: ghost ? TRUTH_COLOUR : "#fff", lineWidth: ghost ? 2.4 : 1.4 });
    context.fill(body);
    context.stroke(body);
    Object.assign(context, { strokeStyle: ghost ? colour : "#fff", lineWidth: Math.max(width / 17, 1) });
    context.stroke(symbol(piece, width, height));
    const strength = replay.strength[frame][column];
    if (strength > 0) {
      const pips = Math.min(piece.strength, 6);
      for (let pip = 0; pip < pips; pip++) {
        context.fillStyle = pip < (strength * pips) / piece.strength ? colour : "#ffffffcc";
        context.fillRect(width * (pip / pips - 0.47), height / 2 + 1.5, width / pips - 1.3, Math.max(width / 9, 2));
      }
    }
    if (width >= 18 || ghost?.chosen) {
      const riders = replay.pieces.filter((_, rider) => replay.carrierOf(frame, rider) === column && shows(frame, rider));
      const text = [piece, ...riders].map((each) => each.label).join("+");
      const [left, top] = depth ? [width * 0.6 + 3.2 * text.length, 0] : [0, -height / 2 - 7];
      label(context, text, left, top, 11, colour);
      if (ghost) label(context, `#${ghost.rank}`, left, depth ? 11 : height / 2 + 11, 10, "#00664a");
    }
    context.restore();
  });
}
