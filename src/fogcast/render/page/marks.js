/* global CERTAIN, SIDES */
/* exported drawHeat, drawObjectives, drawZones, drawArrow, drawRing, drawCross */
// What both pages draw on the ground. All of it is in world units.

const HEAT_STEPS = 48;

function heatColour(stops, share) {
  const place = share * (stops.length - 1);
  const [low, high] = [stops[Math.floor(place)], stops[Math.floor(place) + 1]];
  return `color-mix(in srgb, ${high} ${(place % 1) * 100}%, ${low})`;
}

// `chances` has one for each hex. The scale is logarithmic.
function drawHeat(context, camera, chances) {
  const { board } = camera;
  const paths = Array.from({ length: HEAT_STEPS }, () => new Path2D());
  for (const hex of board.hexes) {
    if (!chances[hex] || !camera.shows(hex, -camera.scale)) continue;
    const share = 1 - Math.log(chances[hex] / CERTAIN) / Math.log(board.style.faintest);
    if (share >= 0) board.trace(paths[Math.min(Math.floor(share * HEAT_STEPS), HEAT_STEPS - 1)], hex, 0.94);
  }
  paths.forEach((path, step) => {
    context.globalAlpha = Math.min(0.4 + (1.8 * step) / HEAT_STEPS, 0.86);
    camera.fill(context, path, heatColour(board.style.heat, (step + 0.5) / HEAT_STEPS));
  });
  context.globalAlpha = 1;
}

// `holders` has, for each objective, the index of the side that holds it, if any.
function drawObjectives(context, camera, holders = []) {
  const { board } = camera;
  board.objectiveHexes.forEach((hex, index) => {
    const [x, y] = board.centre(hex);
    const star = new Path2D();
    for (let point = 0; point <= 10; point++) {
      const radius = Math.max(0.56, 8 / camera.scale) * (point % 2 ? 0.45 : 1);
      star.lineTo(x + radius * Math.sin((point * Math.PI) / 5), y - radius * Math.cos((point * Math.PI) / 5));
    }
    camera.fill(context, star, board.style.sides[SIDES[holders[index]]] ?? "#fff");
    camera.stroke(context, star, board.style.ink, 1.2);
  });
}

// The start zones whose pieces are placed at `stage` or later.
function drawZones(context, camera, stage) {
  const { board } = camera;
  for (const zone of board.zones.filter((each) => each.arrives >= stage)) {
    camera.stroke(context, board.region(zone.hexes).border, board.style.sides[zone.side], 2, [3, 5]);
  }
}

// Through the centres of `hexes`, with a head that stops `short` of the last. A white edge keeps it clear of the heat.
function drawArrow(context, camera, hexes, colour, { pixels = 3, dashes = [], short = 0.42 } = {}) {
  const points = hexes.map((hex) => camera.board.centre(hex));
  const [[fromX, fromY], [toX, toY]] = points.slice(-2);
  const angle = Math.atan2(toY - fromY, toX - fromX);
  const back = (length, turn = 0) => [
    toX - short * Math.cos(angle) - length * Math.cos(angle + turn),
    toY - short * Math.sin(angle) - length * Math.sin(angle + turn),
  ];
  const headLength = (5 + 2 * pixels) / camera.scale;
  const [line, head] = [new Path2D(), new Path2D()];
  for (const point of [...points.slice(0, -1), back(headLength / 2)]) line.lineTo(...point);
  for (const point of [back(0), back(headLength, 0.5), back(headLength, -0.5), back(0)]) head.lineTo(...point);
  camera.stroke(context, line, "#ffffffd0", pixels + 2);
  camera.stroke(context, head, "#ffffffd0", 2);
  camera.stroke(context, line, colour, pixels, dashes);
  camera.fill(context, head, colour);
}

function drawRing(context, camera, hex, colour, { pixels = 2.5, dashes = [] } = {}) {
  const ring = new Path2D();
  ring.arc(...camera.board.centre(hex), Math.max(0.62, 7 / camera.scale), 0, 2 * Math.PI);
  camera.stroke(context, ring, "#ffffffd0", pixels + 2);
  camera.stroke(context, ring, colour, pixels, dashes);
}

function drawCross(context, camera, hex, colour) {
  const [x, y] = camera.board.centre(hex);
  const arm = Math.max(0.24, 3 / camera.scale);
  const cross = new Path2D();
  for (const sign of [-1, 1]) {
    cross.moveTo(x - arm, y - sign * arm);
    cross.lineTo(x + arm, y + sign * arm);
  }
  camera.stroke(context, cross, "#fff", 5.5);
  camera.stroke(context, cross, colour, 3);
}
