/* global otherSide, sharpContext, shownMoments */
/* exported Timeline, MOMENT_MARKS */
// The win chance, the score and the key moments, along the stages. Without hindsight it ends at the present.

const MOMENT_MARKS = { reckless: "!", surprise: "▲", loss: "✕", kill: "✓", fall: "↘", rise: "↗" };
const MOMENT_COLOURS = {
  reckless: "#ffa94d", surprise: "#fdc74a", loss: "#ff8a84", kill: "#5fdcb4", fall: "#ff8a84", rise: "#5fdcb4",
};
const TIMELINE_MARGIN = 4;
const MARKS_LANE = 13; // pixels high
const STAGES_LANE = 14;
const LANE_EDGES = { known: [0, 0.68, 1], truth: [0, 0.54, 0.78, 1] }; // as shares of the height between those two
const STAGES_AT_ONCE = 30; // a longer scenario's timeline grows by this many at a time
const LEAST_SURPRISE_SPAN = 9; // nats

class Timeline {
  constructor(canvas, replay) {
    Object.assign(this, { canvas, replay });
  }

  x(place) {
    return TIMELINE_MARGIN + (place / this.stages) * (this.width - 2 * TIMELINE_MARGIN);
  }

  // The stop of `course` that lies nearest to a point.
  stopAt(course, left) {
    const away = (stop) => Math.abs(this.x(course.place[stop]) - left);
    return course.place.reduce((best, _, stop) => (away(stop) < away(best) ? stop : best), 0);
  }

  draw(scene) {
    const { course, hindsight, stop } = scene;
    const soFar = Math.min(this.replay.stages, Math.ceil(scene.stage / STAGES_AT_ONCE) * STAGES_AT_ONCE);
    this.stages = hindsight ? course.stage.at(-1) : soFar;
    this.width = this.canvas.clientWidth;
    const height = this.canvas.clientHeight;
    const context = sharpContext(this.canvas, this.width, height);
    const floor = height - STAGES_LANE;
    const xs = course.place.slice(0, (hindsight ? course.last : stop) + 1).map((place) => this.x(place));
    if (hindsight) xs.push(this.x(this.stages));

    this.drawStages(context, floor);
    const edges = LANE_EDGES[scene.truth ? "truth" : "known"].map((share) => MARKS_LANE + share * (floor - MARKS_LANE));
    const lane = (number) => ({ top: edges[number] + 1, bottom: edges[number + 1] - 2 });
    this.drawWinChance(context, scene, xs, lane(0));
    this.drawScore(context, scene, xs, lane(1));
    if (scene.truth) this.drawSurprise(context, scene, xs, lane(2));
    this.drawMoments(context, scene);
    context.fillStyle = "#fff";
    context.fillRect(xs[stop] - 1, MARKS_LANE - 2, 2, height);
  }

  drawStages(context, floor) {
    context.font = "10px system-ui, sans-serif";
    const room = this.x(1) - this.x(0);
    const every = [1, 2, 5, 10, 50].find((stages) => stages * room >= 15) ?? 100;
    for (let stage = 1; stage <= this.stages; stage++) {
      const [left, width] = [this.x(stage - 1), Math.max(room - 1, room / 2)];
      context.fillStyle = "#ffffff0c";
      context.fillRect(left, MARKS_LANE, width, floor - MARKS_LANE - 1);
      context.fillStyle = `${this.replay.board.style.sides[this.replay.mover(stage)] ?? "#69738a"}a0`;
      context.fillRect(left, floor, width, STAGES_LANE);
    }
    context.fillStyle = "#fff";
    for (let stage = every; stage <= this.stages; stage += every) {
      context.fillText(stage, this.x(stage - 0.5), floor + STAGES_LANE / 2 + 1);
    }
  }

  // `shares` run from 0 at the lane's bottom to 1 at its top. Each holds until the next x.
  curve(xs, shares, { top, bottom }) {
    const path = new Path2D();
    xs.forEach((x, stop) => {
      if (stop > 0) path.lineTo(x, bottom - shares[stop - 1] * (bottom - top));
      if (stop < shares.length) path.lineTo(x, bottom - shares[stop] * (bottom - top));
    });
    return path;
  }

  // Filled from the middle of the lane, in the colour of the side that is ahead.
  drawBalance(context, scene, xs, shares, lane, title) {
    const { sides } = this.replay.board.style;
    const middle = (lane.top + lane.bottom) / 2;
    const line = this.curve(xs, shares, lane);
    const area = new Path2D(line);
    area.lineTo(xs.at(-1), middle);
    area.lineTo(xs[0], middle);
    const colours = context.createLinearGradient(0, lane.top, 0, lane.bottom);
    colours.addColorStop(0.5, sides[scene.side]);
    colours.addColorStop(0.5, sides[otherSide(scene.side)]);
    context.fillStyle = colours;
    context.fill(area);
    context.fillStyle = "#ffffff38";
    context.fillRect(this.x(0), middle, this.x(this.stages) - this.x(0), 1);
    Object.assign(context, { strokeStyle: "#e9ebef", lineWidth: 1.2 }).stroke(line);
    this.drawTitle(context, lane, title);
  }

  drawTitle(context, lane, title) {
    Object.assign(context, { fillStyle: "#c7cdd8", textAlign: "left" }).fillText(title, this.x(0) + 4, lane.top + 4);
    context.textAlign = "center";
  }

  drawWinChance(context, scene, xs, lane) {
    const shares = scene.course.win.slice(0, xs.length).map((perCent) => perCent / 100);
    this.drawBalance(context, scene, xs, shares, lane, "win chance");
  }

  drawScore(context, scene, xs, lane) {
    const leads = scene.course.score.slice(0, xs.length).map(([ours, theirs]) => ours - theirs);
    const span = leads.reduce((most, lead) => Math.max(most, Math.abs(lead)), 1);
    this.drawBalance(context, scene, xs, leads.map((lead) => 0.5 + lead / span / 2), lane, "score");
  }

  drawSurprise(context, scene, xs, lane) {
    const { surprise } = scene.view.verdicts;
    const span = surprise.reduce((most, nats) => Math.max(most, nats), LEAST_SURPRISE_SPAN);
    const line = this.curve(xs, surprise.map((nats) => nats / span), lane);
    Object.assign(context, { strokeStyle: "#fdc74a", lineWidth: 1.2 }).stroke(line);
    this.drawTitle(context, lane, "surprise");
  }

  // A mark that would overprint another is left out; losses are placed first.
  drawMoments(context, scene) {
    context.font = "700 11px system-ui, sans-serif";
    const placed = [];
    const moments = shownMoments(scene);
    for (const kind of ["loss", "kill", "reckless", "fall", "rise", "surprise"]) {
      context.fillStyle = MOMENT_COLOURS[kind];
      for (const moment of moments.filter((each) => each.kind === kind)) {
        const x = this.x(scene.course.place[moment.stop]);
        if (placed.some((other) => Math.abs(other - x) < 8)) continue;
        placed.push(x);
        context.fillText(MOMENT_MARKS[kind], x, MARKS_LANE / 2 - 1);
      }
    }
  }
}
