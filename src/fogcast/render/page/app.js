/* global MapView, NOBODY, Replay, SIDES, Timeline, byId, countersOf, describeHex, drawBattle, onChoice */
/* global fillFixedText, fillRosters, fillStory, listenToKeys, loadData, otherSide, readAddress */
/* global actionOf, shownMoments, writeAddress */
// The replay's state, and what the user can do to it.

const STOPS_A_SECOND = 7;
const PIECES_A_STOP = 24; // play takes several stops at a time where there are more pieces than this
const ADDRESS_PAUSE = 320; // milliseconds; browsers limit how often the address may change

class App {
  constructor(replay) {
    this.replay = replay;
    this.state = {};
    this.map = new MapView(replay.board, this);
    this.timeline = new Timeline(byId("timeline"), replay);
    fillFixedText(replay);
    listenToKeys([...this.map.commands, ...this.commands]);
    this.listen();
    this.open();
  }

  get course() {
    return this.replay.course(this.state.side, this.state.truth);
  }

  get stop() {
    return this.course.stopAt[this.state.frame];
  }

  open() {
    if (!this.map.steered) this.map.home();
    this.set(readAddress(this.replay));
  }

  set(changes) {
    const { replay } = this;
    const before = this.state;
    const state = { ...before, ...changes };
    state.frame = Math.min(Math.max(state.frame, 0), replay.lastFrame);
    if (!(state.piece in replay.rosters[otherSide(state.side)])) state.piece = NOBODY;
    if (!(state.own in replay.rosters[state.side])) state.own = NOBODY;
    this.state = state;
    if (state.moment?.stop !== this.stop) state.moment = null;
    // What framed one view must not show in another.
    if (state.side !== before.side || (before.truth && !state.truth && !this.map.steered)) this.map.home();
    this.addressDue ??= setTimeout(() => {
      this.addressDue = null;
      writeAddress(replay, this.state);
    }, ADDRESS_PAUSE);
    return this.draw();
  }

  async draw() {
    const { replay, map, state } = this;
    const scene = await replay.scene(state);
    if (state !== this.state) return; // a later draw has overtaken this one
    this.scene = scene;
    map.paint((context) => drawBattle(context, map.camera, scene, replay.pieces), countersOf(scene), actionOf(scene));
    this.timeline.draw(scene);
    fillRosters(replay, scene);
    fillStory(replay, scene);
  }

  describe(hex) {
    return describeHex(this.replay, this.scene, hex);
  }

  goTo(stop, changes = {}) {
    const { frames, last } = this.course;
    return this.set({ frame: frames[Math.min(Math.max(stop, 0), last)], ...changes });
  }

  // The next of `stops` in a direction, if there is one.
  next(stops, direction) {
    return direction > 0 ? stops.find((stop) => stop > this.stop) : stops.findLast((stop) => stop < this.stop);
  }

  stepStage(direction) {
    this.goTo(this.next(this.course.stageStarts, direction) ?? (direction > 0 ? this.course.last : 0));
  }

  // To the next of some `happenings`; past the last, round to the first.
  nextOf(happenings, direction) {
    const stop = this.next(happenings.map((each) => each.stop), direction);
    return happenings.find((each) => each.stop === stop) ?? happenings.at(direction > 0 ? 0 : -1);
  }

  stepMoment(direction) {
    const moment = this.nextOf(this.course.moments, direction);
    if (moment) this.showMoment(moment);
  }

  stepSurprise(direction) {
    const surprise = this.nextOf(this.course.events.filter((event) => event.kind === "surprise"), direction);
    if (!surprise) return;
    this.goTo(surprise.stop);
    this.map.reveal([surprise.hex]);
  }

  showMoment(moment) {
    const changes = { moment };
    const mover = this.replay.rosters[this.state.side].findIndex((piece) => piece.column === moment.piece);
    // A reckless move comes with its piece's exposure, which goes again with the next moment.
    if (moment.kind === "reckless") Object.assign(changes, { own: mover, risk: "exposure" });
    else if (this.state.moment?.kind === "reckless") changes.own = NOBODY;
    this.goTo(moment.stop, changes);
    this.map.reveal(moment.hexes);
  }

  async chooseEnemy(piece) {
    await this.set({ piece });
    const enemy = this.scene.chosenEnemy;
    this.map.reveal([enemy?.hex, enemy?.guess?.likeliest].filter((hex) => hex >= 0));
  }

  async chooseOwn(own) {
    await this.set({ own });
    const { chosenOwn, risks } = this.scene;
    this.map.reveal([chosenOwn?.hex, ...(risks?.hexes ?? [])].filter((hex) => hex >= 0));
  }

  // To the next own piece that is on the map; past the last, to none.
  stepOwn(direction) {
    const choices = [NOBODY, ...this.scene.ownPieces.filter((own) => own.hex >= 0).map((own) => own.index)];
    this.chooseOwn(choices.at((choices.indexOf(this.state.own) + direction) % choices.length));
  }

  showView(view) {
    const { truth, review, side } = this.state;
    if (view === "truth") this.set({ truth: !truth, moment: null });
    else if (view === "review") this.set({ review: !(review || truth), truth: false, moment: null });
    else if (view === side) this.set({ truth: false });
    else this.set({ side: view, truth: false, own: NOBODY, moment: null });
  }

  togglePlay() {
    if (this.playing) {
      this.playing = clearInterval(this.playing);
    } else {
      if (this.stop === this.course.last) this.goTo(0);
      const stride = Math.ceil(this.replay.pieces.filter((piece) => piece.listed).length / PIECES_A_STOP);
      const advance = () => (this.stop < this.course.last ? this.goTo(this.stop + stride) : this.togglePlay());
      this.playing = setInterval(advance, 1000 / STOPS_A_SECOND);
    }
    byId("toggle").textContent = this.playing ? "Pause" : "Play";
  }

  get commands() {
    const otherRisk = () => (this.state.risk === "exposure" ? "danger" : "exposure");
    return [
      { keys: [" "], button: "toggle", run: () => this.togglePlay() },
      { keys: ["ArrowLeft"], button: "back", run: () => this.goTo(this.stop - 1) },
      { keys: ["ArrowRight"], button: "on", run: () => this.goTo(this.stop + 1) },
      { keys: ["Shift ArrowLeft"], button: "back-stage", run: () => this.stepStage(-1) },
      { keys: ["Shift ArrowRight"], button: "on-stage", run: () => this.stepStage(1) },
      { keys: ["Home"], run: () => this.goTo(0) },
      { keys: ["End"], run: () => this.goTo(this.course.last) },
      { keys: ["m"], button: "next-moment", run: () => this.stepMoment(1) },
      { keys: ["M"], run: () => this.stepMoment(-1) },
      { keys: ["n"], run: () => this.stepSurprise(1) },
      { keys: ["N"], run: () => this.stepSurprise(-1) },
      { keys: ["o"], run: () => this.stepOwn(1) },
      { keys: ["O"], run: () => this.stepOwn(-1) },
      { keys: ["e"], run: () => this.set({ risk: otherRisk() }) },
      { keys: ["v"], button: "review-all", run: () => this.showView("review") },
      ...[...SIDES, "truth"].map((view) => ({ keys: [view[0]], run: () => this.showView(view) })),
      ...Array.from({ length: 10 }, (_, digit) => ({ keys: [`${digit}`], run: () => this.chooseEnemy(digit - 1) })),
    ];
  }

  listen() {
    onChoice("views", (view) => this.showView(view));
    onChoice("risks", (risk) => this.set({ risk }));
    onChoice("pieces", (index) => this.chooseEnemy(Number(index)));
    onChoice("own", (index) => this.chooseOwn(Number(index) === this.state.own ? NOBODY : Number(index)));
    onChoice("moments", (index) => this.showMoment(shownMoments(this.scene)[index]));
    addEventListener("hashchange", () => this.open());
    const scrub = ({ buttons, pointerId, offsetX }) => {
      if (!buttons) return;
      byId("timeline").setPointerCapture(pointerId);
      this.goTo(this.timeline.stopAt(this.course, offsetX));
    };
    byId("timeline").addEventListener("pointerdown", scrub);
    byId("timeline").addEventListener("pointermove", scrub);
  }
}

loadData().then((data) => {
  window.fogcast = new App(new Replay(data));
});
