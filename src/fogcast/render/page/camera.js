/* exported Camera */
// Which part of the world is on the screen, and how large.

const LEAST_SCALE = 1.2; // pixels a hex
const MOST_SCALE = 130;
const COMFORTABLE_SCALE = 38;
const FIT_MARGIN = 1.2; // hexes on each side
const SAFE_MARGIN = 18; // pixels; the rulers lie there

class Camera {
  constructor(board, canvas) {
    Object.assign(this, { board, canvas, scale: 20, x: 0, y: 0, width: 1, height: 1 });
    this.measure();
  }

  // Takes the canvas's size anew, and keeps the same hex in the middle.
  measure() {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.pan((width - this.width) / 2, (height - this.height) / 2);
    Object.assign(this, { width, height });
  }

  toScreen(hex) {
    return [this.x + this.board.x[hex] * this.scale, this.y + this.board.y[hex] * this.scale];
  }

  hexAt(left, top, within) {
    return this.board.nearest((left - this.x) / this.scale, (top - this.y) / this.scale, within);
  }

  shows(hex, margin = SAFE_MARGIN) {
    const [x, y] = this.toScreen(hex);
    return x >= margin && x <= this.width - margin && y >= margin && y <= this.height - margin;
  }

  pan(right, down) {
    this.x += right;
    this.y += down;
  }

  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const change = Math.min(Math.max(this.scale * factor, LEAST_SCALE), MOST_SCALE) / this.scale;
    this.scale *= change;
    this.x = left - (left - this.x) * change;
    this.y = top - (top - this.y) * change;
  }

  // The scale at which some hexes fill the screen.
  scaleFor(hexes) {
    const { left, right, top, bottom } = this.board.bounds(hexes);
    const across = (this.width - 2 * SAFE_MARGIN) / (right - left + 2 * FIT_MARGIN);
    const down = (this.height - 2 * SAFE_MARGIN) / (bottom - top + 2 * FIT_MARGIN);
    return Math.max(Math.min(across, down), LEAST_SCALE);
  }

  // As large as they fit, but no closer in than is comfortable, or than shows the whole of a small map.
  bestScale(hexes) {
    const whole = this.scaleFor(this.board.hexes);
    return Math.min(Math.max(Math.min(this.scaleFor(hexes), COMFORTABLE_SCALE), whole), MOST_SCALE);
  }

  // Puts some hexes in the middle.
  fit(hexes, scale = this.bestScale(hexes)) {
    const { left, right, top, bottom } = this.board.bounds(hexes);
    this.scale = scale;
    const edges = this.board.bounds(this.board.hexes);
    this.x = this.offset(this.width, (left + right) / 2, edges.left, edges.right);
    this.y = this.offset(this.height, (top + bottom) / 2, edges.top, edges.bottom);
  }

  // Along one axis: centred on `middle`, but with no more room past the map's `first` and `last` hexes than need be.
  offset(pixels, middle, first, last) {
    const margin = SAFE_MARGIN + this.scale;
    const [least, most] = [pixels - margin - last * this.scale, margin - first * this.scale];
    return least > most ? (least + most) / 2 : Math.min(Math.max(pixels / 2 - middle * this.scale, least), most);
  }

  enterWorld(context) {
    context.translate(this.x, this.y);
    context.scale(this.scale, this.scale);
  }

  // These two draw in the world.
  stroke(context, path, colour, pixels, dashes = []) {
    context.strokeStyle = colour;
    context.lineWidth = pixels / this.scale;
    context.setLineDash(dashes.map((length) => length / this.scale));
    context.stroke(path);
    context.setLineDash([]);
  }

  fill(context, path, colour) {
    context.fillStyle = colour;
    context.fill(path);
  }
}
