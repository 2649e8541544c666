/* global Replay, HexMap, SIDES, sharpContext, drawMovesAndShots, drawObjectives, drawCounters, drawTimeline, frameAt */
/* global byId, fillFixedText, fillPanel, fillTip */
// State, input and the address.

const FRAMES_A_SECOND = 7;

class App {
  constructor(replay) {
    this.replay = replay;
    this.map = new HexMap(replay, byId("ground"));
    this.state = { frame: 0, side: "red", truth: false, piece: -1, hover: -1 };
    this.drawn = 0;
    fillFixedText(replay);
    this.listen();
    this.listenToMap();
    this.readAddress();
    new ResizeObserver(() => this.moveCamera(() => this.steered || this.map.fit(), this.steered)).observe(byId("map"));
  }

  readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const number = (name, otherwise) => (Number.isInteger(parseInt(address.get(name))) ? parseInt(address.get(name)) : otherwise);
    const side = SIDES.includes(address.get("side")) ? address.get("side") : "red";
    this.set({ frame: number("frame", 0), side, truth: address.has("truth"), piece: number("piece", -1) });
  }

  writeAddress() {
    const { frame, side, truth, piece } = this.state;
    history.replaceState(null, "", `#frame=${frame}&side=${side}${piece < 0 ? "" : `&piece=${piece}`}${truth ? "&truth" : ""}`);
  }

  set(changes) {
    const state = { ...this.state, ...changes };
    state.frame = Math.min(Math.max(state.frame, 0), this.replay.last);
    if (!(state.piece in this.replay.views[state.side].enemies)) state.piece = -1;
    this.state = state;
    // Browsers limit how often the address may change.
    this.addressDue ??= setTimeout(() => {
      this.addressDue = null;
      this.writeAddress();
    }, 320);
    this.draw();
  }

  moveCamera(move, steered = true) {
    move();
    this.steered = steered;
    this.cameraDue ??= requestAnimationFrame(() => {
      this.cameraDue = null;
      this.map.drawGround();
      this.draw();
    });
  }

  async draw() {
    const { replay, map, state } = this;
    const turn = ++this.drawn;
    const belief = await replay.belief(state.side, state.frame);
    if (turn !== this.drawn) return; // a later draw has overtaken this one
    const shows = (frame, column) => state.truth || replay.knows(state.side, frame, column);
    const hidden = belief.pieces.filter((piece) => piece.hidden);
    const context = sharpContext(byId("play"));
    context.save();
    map.enterWorld(context);
    map.drawSight(context, (hex) => belief.watches(belief.pieces[state.piece]?.sightClass ?? 0, hex), replay.style.sides[state.side]);
    map.drawHeat(context, hidden.filter((piece) => state.piece < 0 || piece.index === state.piece));
    drawMovesAndShots(context, map, state.frame, shows);
    drawObjectives(context, map, state.frame);
    if (state.hover >= 0) {
      const ring = new Path2D();
      map.trace(ring, state.hover);
      map.stroke(context, ring, "#171a20", 2);
    }
    context.restore();
    const ghosts = hidden.map((piece) => [replay.views[state.side].enemies[piece.index], { rank: piece.rank, chosen: piece.index === state.piece }]);
    drawCounters(context, map, state.frame, shows, new Map(ghosts));
    drawTimeline(byId("timeline"), replay, state.side, state.frame);
    fillPanel(replay, state, belief);
    fillTip(map, state, belief, shows);
  }

  togglePlay() {
    if (this.playing) {
      this.playing = clearInterval(this.playing);
    } else {
      if (this.state.frame === this.replay.last) this.set({ frame: 0 });
      const stride = Math.ceil(this.replay.last / 600);
      this.playing = setInterval(() => (this.state.frame < this.replay.last ? this.step(stride) : this.togglePlay()), 1000 / FRAMES_A_SECOND);
    }
    byId("toggle").textContent = this.playing ? "Pause" : "Play";
  }

  step(frames) {
    this.set({ frame: this.state.frame + frames });
  }

  // To the next of `frames` in a direction; past the last of them, to `otherwise`.
  jump(frames, direction, otherwise) {
    const { frame } = this.state;
    this.set({ frame: (direction > 0 ? frames.find((at) => at > frame) : frames.findLast((at) => at < frame)) ?? otherwise ?? frame });
  }

  stepStage(direction) {
    this.jump(this.replay.stageStarts, direction, direction > 0 ? this.replay.last : 0);
  }

  stepSurprise(direction) {
    const frames = this.replay.views[this.state.side].surprises;
    this.jump(frames, direction, frames.at(direction > 0 ? 0 : -1));
  }

  showView(view) {
    this.set(view === "truth" ? { truth: !this.state.truth } : { side: view, truth: false });
  }

  listen() {
    const fit = () => this.moveCamera(() => this.map.fit(), false);
    const zoom = (factor) => () => this.moveCamera(() => this.map.zoom(factor));
    const help = () => (byId("help").open ? byId("help").close() : byId("help").showModal());
    // Each row: its keys, its button, and what they do.
    const commands = [
      [[" "], "toggle", () => this.togglePlay()],
      [["ArrowLeft"], "back", () => this.step(-1)],
      [["ArrowRight"], "on", () => this.step(1)],
      [["Shift ArrowLeft"], "back-stage", () => this.stepStage(-1)],
      [["Shift ArrowRight"], "on-stage", () => this.stepStage(1)],
      [["Home"], null, () => this.set({ frame: 0 })],
      [["End"], null, () => this.set({ frame: this.replay.last })],
      [["n"], "surprise", () => this.stepSurprise(1)],
      [["N"], null, () => this.stepSurprise(-1)],
      [["+", "="], "zoom-in", zoom(1.3)],
      [["-"], "zoom-out", zoom(1 / 1.3)],
      [["f"], "zoom-fit", fit],
      [["?"], "help-open", help],
      ...[...SIDES, "truth"].map((view) => [[view[0]], null, () => this.showView(view)]),
      ...Array.from({ length: 10 }, (_, digit) => [[`${digit}`], null, () => this.set({ piece: digit - 1 })]),
    ];
    for (const [, id, run] of commands) byId(id)?.addEventListener("click", run);
    addEventListener("keydown", (event) => {
      const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift ${event.key}` : event.key;
      const command = commands.find(([keys]) => keys.includes(key));
      if (!command || event.ctrlKey || event.metaKey || event.altKey || (byId("help").open && key !== "?")) return;
      event.preventDefault();
      command[2]();
    });
    addEventListener("hashchange", () => this.readAddress());
    byId("views").addEventListener("click", ({ target }) => target.dataset.view && this.showView(target.dataset.view));
    byId("pieces").addEventListener("click", ({ target }) => target.value && this.set({ piece: Number(target.value) }));
    for (const type of ["pointerdown", "pointermove"]) {
      byId("timeline").addEventListener(type, (event) => {
        if (!event.buttons) return;
        event.target.setPointerCapture(event.pointerId);
        this.set({ frame: frameAt(event.target, this.replay, event.offsetX) });
      });
    }
  }

  // One pointer pans, two pinch, and the wheel zooms.
  listenToMap() {
    const { map } = this;
    const canvas = byId("play");
    const pointers = new Map();
    const hover = (hex) => hex !== this.state.hover && this.set({ hover: hex });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      hover(map.hexAt(event.offsetX, event.offsetY));
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!pointers.has(pointerId)) return hover(map.hexAt(x, y));
      const [oldX, oldY] = pointers.get(pointerId);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      pointers.set(pointerId, [x, y]);
      this.moveCamera(() => {
        if (other) return map.zoom(Math.hypot(x - other[0], y - other[1]) / Math.max(Math.hypot(oldX - other[0], oldY - other[1]), 1), ...other);
        map.x += x - oldX;
        map.y += y - oldY;
      });
    });
    for (const type of ["pointerup", "pointercancel"]) canvas.addEventListener(type, (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hover(-1));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.moveCamera(() => map.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), event.offsetX, event.offsetY));
    }, { passive: false });
  }
}

Replay.load(byId("data").textContent).then((replay) => {
  window.fogcast = new App(replay);
});
