/* global Camera, Ground, NO_HEX, byId, drawCounters, drawHexNumbers, drawRulers, element */
/* global listenToGestures, sharpContext */
/* exported MapView */
// The map as both pages show it: moving about on it, and the box that describes a hex.

const ZOOM_STEP = 1.3;
const CLOSER_IN = 1.4; // the camera closes in on the action once it can by this much
const PAN_STEP = 70; // pixels
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }; // down, right
const PAN_KEYS = { w: [0, 1], s: [0, -1], a: [1, 0], d: [-1, 0] };

class MapView {
  // `page` has: draw(), which calls `paint`, and describe(hex), the hex box's contents.
  constructor(board, page) {
    Object.assign(this, { board, page });
    this.camera = new Camera(board, byId("play"));
    this.ground = new Ground(board, byId("ground"));
    this.steered = false; // whether the user has chosen what to look at
    this.mustFrame = true;
    this.hex = NO_HEX; // the one in the hex box
    this.heldBy = null; // "tap" or "keys"; otherwise the box follows the mouse
    listenToGestures(byId("play"), {
      pan: (right, down) => this.steer(() => this.camera.pan(right, down)),
      zoom: (factor, x, y) => this.steer(() => this.camera.zoom(factor, x, y)),
      tap: (x, y) => this.tap(this.camera.hexAt(x, y)),
      hover: (x, y) => this.heldBy || this.inspect(this.camera.hexAt(x, y)),
      leave: () => this.heldBy || this.inspect(NO_HEX),
    });
    new ResizeObserver(() => this.resize()).observe(byId("map"));
  }

  get commands() {
    const zoom = (factor) => () => this.steer(() => this.camera.zoom(factor));
    const pan = ([right, down]) => () => this.steer(() => this.camera.pan(right * PAN_STEP, down * PAN_STEP));
    const inspecting = () => this.heldBy === "keys";
    const hasFocus = () => document.activeElement === byId("play");
    const moveCursor = ([key, way]) => ({ keys: [key], when: inspecting, run: () => this.moveCursor(...way) });
    return [
      { keys: ["+", "="], button: "zoom-in", run: zoom(ZOOM_STEP) },
      { keys: ["-"], button: "zoom-out", run: zoom(1 / ZOOM_STEP) },
      { keys: ["f"], button: "zoom-fit", run: () => this.home() },
      ...Object.entries(PAN_KEYS).map(([key, way]) => ({ keys: [key], run: pan(way) })),
      { keys: ["i"], run: () => this.toggleCursor() },
      { keys: ["Enter"], when: hasFocus, run: () => this.toggleCursor() },
      ...Object.entries(ARROWS).map(moveCursor),
      { keys: ["Escape"], button: "tip-close", run: () => this.inspect(NO_HEX) },
      { keys: ["?"], button: "help-open", run: () => byId("help")[byId("help").open ? "close" : "showModal"]() },
    ];
  }

  resize() {
    this.camera.measure();
    this.mustFrame = true;
    this.moved();
  }

  // Hands the camera back to the page.
  home() {
    Object.assign(this, { steered: false, mustFrame: true });
    this.moved();
  }

  // Until the user steers, the camera keeps the `action` in view. It moves seldom, so that the map does not swim.
  follow(action) {
    const { camera } = this;
    const hexes = action.length ? action : this.board.hexes;
    const isLost = hexes.some((hex) => !camera.shows(hex));
    if (this.mustFrame || isLost || camera.bestScale(hexes) > CLOSER_IN * camera.scale) {
      camera.fit(hexes);
      this.groundIsStale = true;
    }
    this.mustFrame = false;
  }

  steer(move) {
    this.steered = true;
    if (!this.heldBy) this.hex = NO_HEX;
    move();
    this.moved();
  }

  // For a camera that the user has steered: it moves only if one of `hexes` is out of view, and never zooms in.
  reveal(hexes) {
    const { camera } = this;
    if (!this.steered || hexes.every((hex) => camera.shows(hex))) return;
    this.steer(() => camera.fit(hexes, Math.min(camera.scaleFor(hexes), camera.scale)));
  }

  moved() {
    this.groundIsStale = true;
    this.drawDue ??= requestAnimationFrame(() => {
      this.drawDue = null;
      this.page.draw();
    });
  }

  inspect(hex, heldBy = null) {
    if (hex === this.hex && heldBy === this.heldBy) return;
    this.hex = hex;
    this.heldBy = hex === NO_HEX ? null : heldBy;
    this.page.draw();
  }

  tap(hex) {
    this.inspect(this.heldBy && hex === this.hex ? NO_HEX : hex, "tap");
  }

  toggleCursor() {
    const { camera } = this;
    const start = this.hex === NO_HEX ? camera.hexAt(camera.width / 2, camera.height / 2, Infinity) : this.hex;
    this.inspect(this.heldBy === "keys" ? NO_HEX : start, "keys");
  }

  moveCursor(down, right) {
    this.inspect(this.board.beside(this.hex, down, right), "keys");
    this.steered ||= !this.camera.shows(this.hex);
    this.reveal([this.hex]);
  }

  // `drawWorld(context)` draws in world units, under the `counters`. `action` is the hexes to keep in view.
  paint(drawWorld, counters, action) {
    const { camera, board } = this;
    if (!this.steered) this.follow(action);
    if (this.groundIsStale) this.ground.draw(camera);
    this.groundIsStale = false;
    const context = sharpContext(byId("play"));
    context.save();
    camera.enterWorld(context);
    drawWorld(context);
    if (this.hex !== NO_HEX) camera.stroke(context, board.region([this.hex]).border, board.style.ink, 2.5);
    context.restore();
    drawHexNumbers(context, camera);
    this.boxes = drawCounters(context, camera, counters);
    drawRulers(context, camera);
    this.fillHexBox();
  }

  fillHexBox() {
    const { board, hex } = this;
    byId("tip").hidden = hex === NO_HEX;
    if (hex === NO_HEX) return;
    byId("tip").classList.toggle("held", Boolean(this.heldBy));
    byId("tip-title").textContent = `Hex ${board.names[hex]}${board.numbers ? ` · no. ${board.numbers[hex]}` : ""}`;
    byId("tip-body").replaceChildren(element("p", "", board.describe(hex)), ...this.page.describe(hex));
    this.placeHexBox();
  }

  // Beside its hex where there is room, and otherwise at the far edge of the map.
  placeHexBox() {
    const { width, height, scale } = this.camera;
    const tip = byId("tip");
    const [x, y] = this.camera.toScreen(this.hex);
    const [spareAcross, spareDown] = [width - tip.offsetWidth, height - tip.offsetHeight];
    const gap = scale / 2 + 10;
    const beside = [x + gap, x - gap - tip.offsetWidth].find((left) => left >= 0 && left <= spareAcross);
    const [farLeft, farTop] = [x < width / 2 ? spareAcross : 0, y < height / 2 ? spareDown : 0];
    const top = beside === undefined ? farTop : Math.min(y - 20, spareDown);
    tip.style.left = `${beside ?? farLeft}px`;
    tip.style.top = `${Math.max(top, 0)}px`;
  }
}
