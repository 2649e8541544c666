/* exported HexMap, sharpContext */
// The camera, the ground, and the heat on it. World units are hex widths.

const ROW_PITCH = Math.sqrt(3) / 2;
// Corners d and d + 1 bound the edge towards neighbour d.
const CORNERS = Array.from({ length: 7 }, (_, corner) => {
  const angle = ((30 - 60 * corner) * Math.PI) / 180;
  return [Math.cos(angle) / Math.sqrt(3), Math.sin(angle) / Math.sqrt(3)];
});
const HEAT_STEPS = 48;

// A cleared context in CSS pixels, as sharp as the screen allows.
function sharpContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

class HexMap {
  constructor(replay, ground) {
    Object.assign(this, { replay, ground, scale: 20, x: 0, y: 0 });
    this.fills = replay.palette.map(() => new Path2D());
    this.contours = new Path2D();
    this.marks = { town: new Path2D(), woods: new Path2D() };
    for (let hex = 0; hex < replay.size; hex++) {
      this.trace(this.fills[replay.colour[hex]], hex);
      this.traceEdges(this.contours, hex, (other) => other >= 0 && replay.height[other] < replay.height[hex]);
      const [x, y] = this.centre(hex);
      const terrain = replay.terrains[replay.terrain[hex]];
      if (terrain === "town") for (const [dx, dy] of [[-0.28, -0.24], [0.06, -0.14], [-0.16, 0.08]]) this.marks.town.rect(x + dx, y + dy, 0.22, 0.17);
      if (terrain === "woods") {
        for (const [dx, dy] of [[-0.14, 0.12], [0.15, 0.2], [0.04, -0.1]]) {
          this.marks.woods.moveTo(x + dx - 0.11, y + dy);
          this.marks.woods.lineTo(x + dx, y + dy - 0.24);
          this.marks.woods.lineTo(x + dx + 0.11, y + dy);
        }
      }
    }
    this.roads = new Path2D();
    for (const [from, to] of replay.roads) {
      this.roads.moveTo(...this.centre(from));
      this.roads.lineTo(...this.centre(to));
    }
    const stops = replay.style.heat;
    this.heatColours = Array.from({ length: HEAT_STEPS }, (_, step) => {
      const at = ((step + 0.5) / HEAT_STEPS) * (stops.length - 1);
      return `color-mix(in srgb, ${stops[Math.floor(at) + 1]} ${(at % 1) * 100}%, ${stops[Math.floor(at)]})`;
    });
  }

  centre(hex) {
    const [row, col] = this.replay.rowCol(hex);
    return [col + (row % 2) / 2, row * ROW_PITCH];
  }

  trace(path, hex, size = 1) {
    const [x, y] = this.centre(hex);
    CORNERS.forEach(([dx, dy], corner) => path[corner ? "lineTo" : "moveTo"](x + dx * size, y + dy * size));
  }

  traceEdges(path, hex, isBorder) {
    const [x, y] = this.centre(hex);
    for (let way = 0; way < 6; way++) {
      if (!isBorder(this.replay.neighbours[6 * hex + way])) continue;
      path.moveTo(x + CORNERS[way][0], y + CORNERS[way][1]);
      path.lineTo(x + CORNERS[way + 1][0], y + CORNERS[way + 1][1]);
    }
  }

  toScreen(hex) {
    const [x, y] = this.centre(hex);
    return [this.x + x * this.scale, this.y + y * this.scale];
  }

  hexAt(left, top) {
    const [x, y] = [(left - this.x) / this.scale, (top - this.y) / this.scale];
    const { rows, cols } = this.replay;
    const [, row, col] = [Math.floor(y / ROW_PITCH), Math.ceil(y / ROW_PITCH)]
      .map((row) => {
        const col = Math.round(x - (row & 1) / 2);
        return [Math.hypot(col + (row & 1) / 2 - x, row * ROW_PITCH - y), row, col];
      })
      .sort((a, b) => a[0] - b[0])[0];
    return row >= 0 && row < rows && col >= 0 && col < cols ? row * cols + col : -1;
  }

  // Frame the hexes on which the game is played.
  fit() {
    const played = new Set(this.replay.objectives.map((goal) => goal.hex));
    for (const frame of this.replay.hexes) for (const hex of frame) if (hex >= 0) played.add(hex);
    const points = [...played].map((hex) => this.centre(hex));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => [Math.min, Math.max].map((pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis])));
    const { clientWidth: width, clientHeight: height } = this.ground;
    this.scale = Math.min(width / (right - left + 3), height / (bottom - top + 3), 56);
    this.x = width / 2 - (this.scale * (left + right)) / 2;
    this.y = height / 2 - (this.scale * (top + bottom)) / 2;
  }

  zoom(factor, left = this.ground.clientWidth / 2, top = this.ground.clientHeight / 2) {
    const change = Math.min(Math.max(this.scale * factor, 2), 120) / this.scale;
    this.scale *= change;
    this.x = left - (left - this.x) * change;
    this.y = top - (top - this.y) * change;
  }

  enterWorld(context) {
    context.translate(this.x, this.y);
    context.scale(this.scale, this.scale);
    context.lineCap = context.lineJoin = "round";
  }

  stroke(context, path, colour, pixels) {
    context.strokeStyle = colour;
    context.lineWidth = pixels / this.scale;
    context.stroke(path);
  }

  fill(context, path, colour) {
    context.fillStyle = colour;
    context.fill(path);
  }

  drawGround() {
    const context = sharpContext(this.ground);
    this.enterWorld(context);
    this.fills.forEach((path, index) => {
      this.fill(context, path, this.replay.palette[index]);
      if (this.scale > 9) this.stroke(context, path, "#0000000d", 1);
    });
    this.stroke(context, this.contours, "#6b563355", 1);
    if (this.scale > 7) {
      this.fill(context, this.marks.town, "#6f676199");
      this.fill(context, this.marks.woods, "#4a7a4a88");
    }
    this.stroke(context, this.roads, `${this.replay.style.road}bb`, Math.max(1, this.scale / 11));
  }

  // Fog over all that the side cannot see, and a line around what it can.
  drawSight(context, watches, colour) {
    const [clear, border] = [new Path2D(), new Path2D()];
    for (let hex = 0; hex < this.replay.size; hex++) {
      if (!watches(hex)) continue;
      this.trace(clear, hex);
      this.traceEdges(border, hex, (other) => !watches(other));
    }
    context.fillStyle = "#2a2f3840";
    context.fillRect(-1, -1, this.replay.cols + 2, this.replay.rows + 2);
    context.globalCompositeOperation = "destination-out";
    this.fill(context, clear, "#000");
    context.globalCompositeOperation = "source-over";
    this.stroke(context, border, `${colour}aa`, 1.3);
  }

  // For several pieces, a hex shows the highest of their probabilities.
  drawHeat(context, pieces) {
    const faintest = -Math.log(this.replay.style.faintest) * this.replay.codesPerNat;
    const best = new Map();
    for (const { hexes, codes } of pieces) {
      codes.forEach((code, at) => {
        if (code < (best.get(hexes[at]) ?? faintest)) best.set(hexes[at], code);
      });
    }
    const paths = this.heatColours.map(() => new Path2D());
    for (const [hex, code] of best) this.trace(paths[Math.min(Math.floor((1 - code / faintest) * HEAT_STEPS), HEAT_STEPS - 1)], hex, 0.94);
    paths.forEach((path, step) => {
      context.globalAlpha = Math.min(0.4 + (1.8 * step) / HEAT_STEPS, 0.94);
      this.fill(context, path, this.heatColours[step]);
    });
    context.globalAlpha = 1;
  }
}
