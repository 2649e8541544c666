/* global sharpContext */
/* exported Ground, drawHexNumbers, drawRulers */
// The terrain, which is drawn only when the camera moves, and the row and column numbers.

const HOUSES = [[-0.28, -0.24], [0.06, -0.14], [-0.16, 0.08]];
const TREES = [[-0.14, 0.12], [0.15, 0.2], [0.04, -0.1]];
const RULER = 15; // pixels thick
const RULER_SPACINGS = [1, 2, 5, 10, 20, 50];
const NUMBERED_SCALE = 34; // pixels a hex, from which a paper map's numbers are legible

class Ground {
  constructor(board, canvas) {
    Object.assign(this, { board, canvas });
    this.fills = board.palette.map(() => new Path2D());
    [this.contours, this.houses, this.trees, this.roads] = Array.from({ length: 4 }, () => new Path2D());
    for (const hex of board.hexes) {
      board.trace(this.fills[board.colour[hex]], hex);
      board.traceEdges(this.contours, hex, (other) => other >= 0 && board.height[other] < board.height[hex]);
      this.traceCover(hex);
    }
    for (const [from, to] of board.roads) {
      this.roads.moveTo(...board.centre(from));
      this.roads.lineTo(...board.centre(to));
    }
  }

  traceCover(hex) {
    const [x, y] = this.board.centre(hex);
    const terrain = this.board.terrains[this.board.terrain[hex]];
    if (terrain === "town") {
      for (const [dx, dy] of HOUSES) this.houses.rect(x + dx, y + dy, 0.22, 0.17);
    }
    if (terrain === "woods") {
      for (const [dx, dy] of TREES) {
        this.trees.moveTo(x + dx - 0.11, y + dy);
        this.trees.lineTo(x + dx, y + dy - 0.24);
        this.trees.lineTo(x + dx + 0.11, y + dy);
      }
    }
  }

  draw(camera) {
    const { board } = this;
    const context = sharpContext(this.canvas);
    camera.enterWorld(context);
    this.fills.forEach((path, index) => {
      camera.fill(context, path, board.palette[index]);
      if (camera.scale > 9) camera.stroke(context, path, "#00000014", 1);
    });
    camera.stroke(context, this.contours, "#6b563355", Math.min(camera.scale / 10, 1));
    if (camera.scale > 7) {
      camera.fill(context, this.houses, "#6f676199");
      camera.fill(context, this.trees, "#4a7a4a88");
    }
    camera.stroke(context, this.roads, `${board.style.road}bb`, Math.min(Math.max(1, camera.scale / 11), 4));
  }
}

// On the screen, over the heat: a paper map's number in each hex.
function drawHexNumbers(context, camera) {
  const { board } = camera;
  if (!board.printed || camera.scale < NUMBERED_SCALE) return;
  Object.assign(context, { font: "9px system-ui, sans-serif", fillStyle: "#20242bb0" });
  for (const hex of board.hexes.filter((each) => camera.shows(each, -camera.scale))) {
    const [x, y] = camera.toScreen(hex);
    context.fillText(board.names[hex], x, y + camera.scale * 0.38);
  }
}

// On the screen: columns along the top edge, and rows down the left.
function drawRulers(context, camera) {
  const { board, scale } = camera;
  const side = RULER + 7;
  context.fillStyle = "#171a20e0";
  context.fillRect(0, 0, camera.width, RULER);
  context.fillRect(0, RULER, side, camera.height);
  Object.assign(context, { font: "10px system-ui, sans-serif", fillStyle: "#e9ebef" });
  const every = RULER_SPACINGS.find((lines) => lines * scale >= 24) ?? 100;
  const isRound = ([, name]) => Number(name) % every === 0;
  for (const [x, name] of board.columnRuler.filter(isRound)) {
    if (camera.x + x * scale > side) context.fillText(name, camera.x + x * scale, RULER / 2 + 1);
  }
  for (const [y, name] of board.rowRuler.filter(isRound)) {
    if (camera.y + y * scale > RULER + 4) context.fillText(name, side / 2, camera.y + y * scale);
  }
}
