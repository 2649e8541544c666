/* global CERTAIN, NOBODY, drawArrow, drawCross, drawHeat, drawObjectives, drawRing, drawZones */
/* exported drawBattle, countersOf, actionOf, shownMoments */
// What a scene of the replay puts on the map.

const SHOT_LINGERS = 3; // stops
const RISK_COLOURS = { exposure: "#00707fd8", danger: "#16181dd8" };
const BETTER_WAY = "#00a152";

// Shade over all that the side cannot see, and a line around what it can.
function drawSight(context, camera, scene) {
  const { board } = camera;
  const sightClass = scene.chosenEnemy?.piece.sightClass ?? 0;
  const watches = (hex) => hex >= 0 && scene.watches(sightClass, hex);
  const [clear, border] = [new Path2D(), new Path2D()];
  for (const hex of board.hexes) {
    if (!watches(hex) || !camera.shows(hex, -camera.scale)) continue;
    board.trace(clear, hex);
    board.traceEdges(border, hex, (other) => !watches(other));
  }
  context.fillStyle = "#2a2f3840";
  context.fillRect(-1, -1, board.cols + 2, board.rows + 2);
  context.globalCompositeOperation = "destination-out";
  camera.fill(context, clear, "#000");
  context.globalCompositeOperation = "source-over";
  camera.stroke(context, border, `${board.style.sides[scene.side]}80`, Math.min(camera.scale / 12, 1.2));
}

// The chosen enemy's chances, given that it is in play. For all of them, the highest that one is in play there.
function heatOf(scene) {
  const highest = new Float32Array(scene.board.colour.length);
  for (const { guess } of scene.chosenEnemy ? [scene.chosenEnemy] : scene.enemies) {
    const weight = scene.chosenEnemy ? 1 : guess?.alive / CERTAIN;
    guess?.hexes.forEach((hex, at) => {
      highest[hex] = Math.max(highest[hex], guess.chances[at] * weight);
    });
  }
  return highest;
}

// A dot on each hex in the chosen own piece's reach, whose area is its exposure, or the share of it that would be lost.
function drawRisks(context, camera, { risks, risk, chosenOwn }) {
  const { board } = camera;
  const { area, border } = board.region(risks.hexes);
  const whole = risk === "exposure" ? 100 : 100 * chosenOwn.piece.strength;
  const dots = new Path2D();
  risks.hexes.forEach((hex, at) => {
    const [x, y] = board.centre(hex);
    const radius = 0.26 * Math.sqrt(risks[risk][at] / whole);
    dots.moveTo(x + radius, y);
    dots.arc(x, y, radius, 0, 2 * Math.PI);
  });
  camera.fill(context, area, "#ffffff28");
  camera.stroke(context, border, RISK_COLOURS[risk], 2);
  camera.fill(context, dots, RISK_COLOURS[risk]);
}

// Moves in this stage and the last, as far as the course has them.
function drawTrails(context, camera, scene) {
  const { board } = camera;
  const { course } = scene;
  const since = course.stageStarts[Math.max(scene.stage - 2, 0)];
  for (const pieces of [scene.ownPieces, scene.enemies]) {
    const trails = new Path2D();
    for (const { piece } of pieces) {
      let from = -1;
      for (const [, hex, , carrier] of course.between(piece.column, since, scene.stop)) {
        if (hex >= 0) trails[from >= 0 && carrier === NOBODY ? "lineTo" : "moveTo"](...board.centre(hex));
        from = hex;
      }
    }
    const colour = board.style.sides[pieces[0]?.piece.side];
    camera.stroke(context, trails, `${colour}80`, Math.min(Math.max(camera.scale / 8, 1), 2.5));
  }
}

function recentShots({ course, stop }) {
  const isRecent = (event) => event.stop <= stop && event.stop > stop - SHOT_LINGERS;
  return course.events.filter((event) => event.kind === "shot" && isRecent(event));
}

// An arrow in the shooter's colour, dashed for a miss. The ring is on the target; earlier shots fade.
function drawShots(context, camera, scene, pieces) {
  for (const shot of recentShots(scene)) {
    const colour = camera.board.style.sides[pieces[shot.piece].side];
    const look = { pixels: shot.hits ? 3.2 : 2, dashes: shot.hits ? [] : [5, 6] };
    context.globalAlpha = shot.stop === scene.stop ? 1 : 0.3;
    if (shot.hex >= 0) drawRing(context, camera, shot.hex, colour, look);
    if (shot.hex >= 0 && shot.origin >= 0 && shot.origin !== shot.hex) {
      drawArrow(context, camera, [shot.origin, shot.hex], colour, { ...look, short: 0.62 });
    }
    if (shot.rank) drawRing(context, camera, shot.origin, camera.board.style.truth);
  }
  context.globalAlpha = 1;
}

// Without hindsight, only those that the side could know of by now, and the one that the user has gone to.
function shownMoments({ course, hindsight, stop, moment }) {
  return course.moments.filter((each) => hindsight || each.told <= stop || each === moment);
}

function drawRecklessMoves(context, camera, scene) {
  for (const moment of shownMoments(scene).filter((each) => each.stop === scene.stop && each.path.length)) {
    drawArrow(context, camera, moment.path, camera.board.style.sides[scene.side], { pixels: 4 });
    drawArrow(context, camera, moment.better, BETTER_WAY, { pixels: 4 });
  }
}

function drawBattle(context, camera, scene, pieces) {
  const { course, stop } = scene;
  drawSight(context, camera, scene);
  drawHeat(context, camera, heatOf(scene));
  if (scene.risks) drawRisks(context, camera, scene);
  drawZones(context, camera, scene.stage);
  drawTrails(context, camera, scene);
  drawObjectives(context, camera, course.holders[stop]);
  for (const loss of course.events.filter((event) => event.kind === "loss" && event.stop <= stop && event.hex >= 0)) {
    drawCross(context, camera, loss.hex, camera.board.style.sides[pieces[loss.piece].side]);
  }
  drawRecklessMoves(context, camera, scene);
  drawShots(context, camera, scene, pieces);
}

// A passenger has no counter while its carrier has one. A hidden shooter is ranked where it fired from.
function countersOf(scene) {
  const onMap = [...scene.ownPieces, ...scene.enemies].filter((each) => each.hex >= 0);
  const shots = recentShots(scene).filter((shot) => shot.stop === scene.stop);
  const isChosen = (each) => each === scene.chosenOwn || each === scene.chosenEnemy;
  const counters = new Map();
  for (const each of onMap.sort((a, b) => (a.carrier !== NOBODY) - (b.carrier !== NOBODY))) {
    const { piece, hex, strength } = each;
    const carrier = counters.get(each.carrier);
    if (carrier) {
      carrier.text += `+${piece.label}`;
      carrier.chosen ||= isChosen(each);
      continue;
    }
    const ghost = each.knownHex < 0;
    const hasFired = shots.some((shot) => shot.piece === piece.column && shot.rank);
    const rank = ghost && !hasFired ? each.verdict[0] : 0;
    counters.set(piece.column, { piece, hex, strength, ghost, rank, text: piece.label, chosen: isChosen(each) });
  }
  for (const counter of counters.values()) counter.text += counter.rank ? ` #${counter.rank}` : "";
  return [...counters.values(), ...shots.flatMap(shotLabels)];
}

function shotLabels({ rank, origin, hex }) {
  if (rank) return [{ hex: origin, text: `fired from #${rank}`, colour: "#00664a", chosen: true }];
  return origin < 0 && hex >= 0 ? [{ hex, text: "shooter unseen", colour: "#20242b", chosen: true }] : [];
}

// The hexes that a player would want in view.
function actionOf(scene) {
  const moments = shownMoments(scene).filter((moment) => moment.stop === scene.stop);
  const hexes = [
    ...scene.board.objectiveHexes,
    ...[...scene.ownPieces, ...scene.enemies].map((each) => each.hex),
    ...scene.enemies.filter((enemy) => enemy.guess?.alive).map((enemy) => enemy.guess.likeliest),
    scene.chosenEnemy?.guess?.likeliest,
    ...recentShots(scene).flatMap((shot) => [shot.origin, shot.hex]),
    ...moments.flatMap((moment) => moment.hexes),
    ...(scene.risks?.hexes ?? []),
  ];
  return hexes.filter((hex) => hex >= 0);
}
