/* exported Board, NO_HEX */
// The hexes and their shapes. World units are the distance between neighbouring centres.

const NO_HEX = -1;
const HEX_RADIUS = 0.58;

class Board {
  constructor(data) {
    Object.assign(this, data);
    this.hexes = this.colour.flatMap((colour, hex) => (colour < 0 ? [] : [hex])); // a ragged map lacks some
    this.objectiveHexes = this.objectives.map((goal) => goal.hex);
  }

  centre(hex) {
    return [this.x[hex], this.y[hex]];
  }

  neighbour(hex, way) {
    const step = this.steps[6 * hex + way];
    return step ? hex + step : NO_HEX;
  }

  // The nearest hex that there is, straight along a row or a column; `hex` itself at the edge.
  beside(hex, down, right) {
    let row = Math.floor(hex / this.cols) + down;
    let col = (hex % this.cols) + right;
    while (row >= 0 && row < this.rows && col >= 0 && col < this.cols) {
      if (this.colour[row * this.cols + col] >= 0) return row * this.cols + col;
      row += down;
      col += right;
    }
    return hex;
  }

  nearest(x, y, within = HEX_RADIUS) {
    let [best, least] = [NO_HEX, within ** 2];
    for (const hex of this.hexes) {
      const squared = (this.x[hex] - x) ** 2 + (this.y[hex] - y) ** 2;
      if (squared < least) [best, least] = [hex, squared];
    }
    return best;
  }

  // The least and the greatest x and y of some hexes' centres.
  bounds(hexes) {
    const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
    for (const hex of hexes) {
      box.left = Math.min(box.left, this.x[hex]);
      box.right = Math.max(box.right, this.x[hex]);
      box.top = Math.min(box.top, this.y[hex]);
      box.bottom = Math.max(box.bottom, this.y[hex]);
    }
    return box;
  }

  trace(path, hex, size = 1) {
    const [x, y] = this.centre(hex);
    path.moveTo(x + this.corners[0][0] * size, y + this.corners[0][1] * size);
    for (let corner = 1; corner <= 6; corner++) {
      path.lineTo(x + this.corners[corner][0] * size, y + this.corners[corner][1] * size);
    }
  }

  // `isBorder` is asked of each neighbour, and of NO_HEX at the map's edge.
  traceEdges(path, hex, isBorder) {
    const [x, y] = this.centre(hex);
    for (let way = 0; way < 6; way++) {
      if (!isBorder(this.neighbour(hex, way))) continue;
      path.moveTo(x + this.corners[way][0], y + this.corners[way][1]);
      path.lineTo(x + this.corners[way + 1][0], y + this.corners[way + 1][1]);
    }
  }

  // The area that some hexes cover, and the line around it.
  region(hexes) {
    const inside = new Set(hexes);
    const [area, border] = [new Path2D(), new Path2D()];
    for (const hex of inside) {
      this.trace(area, hex);
      this.traceEdges(border, hex, (other) => !inside.has(other));
    }
    return { area, border };
  }

  describe(hex) {
    const goal = this.objectives.find((each) => each.hex === hex);
    const facts = [this.terrains[this.terrain[hex]], this.road[hex] && "road", `height ${this.height[hex]}`];
    if (goal) facts.push(`objective worth ${goal.value}`);
    return facts.filter(Boolean).join(", ");
  }
}
