/* global MOMENT_MARKS, SIDES, byId, element, fillCounterKey, fillGroundKey, fillList, plural, shownMoments */
/* exported fillFixedText, fillStory */
// The replay's words: what has happened, the key moments, the legend and the controls.

const RISK_TITLES = { exposure: "chance of being seen", danger: "strength it would lose" };

function fillFixedText(replay) {
  const { style } = replay.board;
  const player = (side) => (replay.players[side] ? `${replay.players[side]} (${side})` : side);
  byId("players").textContent = SIDES.map(player).join(" against ");
  byId("game").textContent = `${replay.scenario} · ${replay.id}`;
  byId("model").append(...replay.about.map((sentence) => element("p", "", sentence)));
  byId("scale").style.background = `linear-gradient(to right, ${style.heat.join(", ")})`;
  for (let chance = style.faintest; chance < 1.01; chance *= 10) {
    byId("ticks").append(element("span", "", `${Number((100 * chance).toPrecision(1))}%`));
  }
  byId("timeline").setAttribute("aria-valuemax", replay.stages);
  const [piece] = replay.pieces;
  const meanings = piece && [
    [[{ piece, strength: Math.ceil(piece.strength / 2) }], "bars: strength"],
    [[{ piece }, { piece }], "a stack of two"],
    [[{ piece, ghost: true }], "hidden; #3: its hex ranked third"],
  ];
  fillCounterKey(style, replay.pieces, meanings);
  fillGroundKey(replay.board);
}

function fillEvents(replay, scene) {
  const { course, stop, stage, enemies, hindsight } = scene;
  const events = course.events.filter((event) => event.stop <= stop && course.stage[event.stop] === stage);
  const inSight = enemies.filter((enemy) => enemy.knownHex >= 0).length;
  const lines = events.reverse().map((event) => {
    const age = event.stop === stop ? "now" : "";
    return element("li", `${event.kind} ${replay.pieces[event.piece].side} ${age}`, event.text);
  });
  const move = shownMoments(scene).find((moment) => moment.stop === stop && moment.kind === "reckless");
  if (move) lines.unshift(element("li", `now ${scene.side}`, `${move.title}. ${move.text}`));
  const quiet = inSight ? `Nothing new. ${plural(inSight, "enemy", "enemies")} in sight.` : "No contact.";
  byId("events").replaceChildren(...(lines.length ? lines : [element("li", "", quiet)]));
  byId("unrecorded").hidden = course.unrecordedFrom === null || (!hindsight && stop < course.unrecordedFrom);
}

function fillMoments(scene) {
  const { course, stop } = scene;
  const list = byId("moments");
  const moments = shownMoments(scene);
  const rows = moments.map((moment, value) => ({
    value,
    pressed: moment.stop === stop,
    parts: [
      [`mark ${moment.kind}`, MOMENT_MARKS[moment.kind]],
      ["name", moment.title],
      ["note", `stage ${course.stage[moment.stop]}`],
      moment.stop === stop && ["detail", moment.text],
    ],
  }));
  fillList(list, rows);
  // Only the list scrolls, and only on passing a moment.
  const latest = list.children[moments.findLastIndex((moment) => moment.stop <= stop)];
  if (latest && latest !== list.scrolledTo) list.scrollTop = latest.offsetTop - list.clientHeight / 3;
  list.scrolledTo = latest;
  byId("no-moments").hidden = rows.length > 0;
  byId("no-moments").textContent = scene.hindsight ? "This game had none." : "None so far.";
  byId("review-all").hidden = scene.hindsight;
}

function fillLegend({ chosenEnemy, chosenOwn, risks, risk }) {
  const title = chosenEnemy ? `Chance of ${chosenEnemy.piece.title}` : "Highest chance of any piece";
  byId("legend-title").textContent = title;
  byId("legend-risk").hidden = !chosenOwn;
  byId("legend-risk").className = risk;
  const about = risks ? `${RISK_TITLES[risk]}, as stage ${risks.stage} began` : "no move to weigh now";
  byId("legend-risk").textContent = chosenOwn ? `${chosenOwn.piece.label}: ${about}` : "";
  for (const button of byId("risks").children) button.setAttribute("aria-pressed", button.value === risk);
}

function fillControls(replay, scene) {
  const { course, stop, stage, side, truth, hindsight } = scene;
  const mover = replay.mover(stage) === "both" ? "both move" : `${replay.mover(stage)} moves`;
  const position = truth ? `frame ${stop} of ${course.last}` : `step ${stop}${hindsight ? ` of ${course.last}` : ""}`;
  const status = `Stage ${stage}, ${mover} · ${position}${course.tick ? ` · tick ${course.tick[stop]}` : ""}`;
  byId("status").textContent = status;
  byId("timeline").setAttribute("aria-valuenow", stage);
  byId("timeline").setAttribute("aria-valuetext", status);
  byId("win").textContent = `${side}’s win chance ${course.win[stop]}%`;
  byId("score").textContent = `score ${course.score[stop].join(" : ")}`;
  const result = replay.winner === "draw" ? "drawn" : replay.winner && `${replay.winner} won`;
  byId("result").textContent = hindsight ? result : "";
  for (const button of byId("views").children) {
    const isOn = { [side]: true, truth, review: hindsight }[button.value];
    button.setAttribute("aria-pressed", Boolean(isOn));
  }
}

function fillStory(replay, scene) {
  fillEvents(replay, scene);
  fillLegend(scene);
  fillControls(replay, scene);
  fillMoments(scene);
}
