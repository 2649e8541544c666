/* global CERTAIN, DESTROYED, NOBODY, byId, element, fillList, otherSide, percent, plural */
/* exported fillRosters, describeHex */
// The lists of pieces, and what the hex box says of them.

const heading = (piece) => [[`chip ${piece.side}`, piece.label], ["name", piece.title]];

function absence({ piece }, hex, stage) {
  if (hex === DESTROYED) return "destroyed";
  return piece.arrives > stage ? `arrives at stage ${piece.arrives}` : "off the map";
}

function guessAbout(board, enemy, stage) {
  const { guess, knownHex } = enemy;
  if (knownHex >= 0) return `in sight at ${board.names[knownHex]}`;
  if (!guess && !enemy.piece.listed && knownHex !== DESTROYED) return "not known of";
  if (!guess?.alive) return absence(enemy, knownHex, stage);
  const doubt = guess.alive < CERTAIN ? `, if in play (${percent(guess.alive)})` : "";
  return `${percent(guess.chance)} at ${board.names[guess.likeliest]}${doubt}`;
}

function truthAbout(board, enemy, stage) {
  if (enemy.hex === enemy.knownHex && !enemy.guess?.alive) return null;
  if (enemy.hex < 0) return ["truth", `truly ${absence(enemy, enemy.hex, stage)}`];
  const [rank, chance] = enemy.verdict;
  return ["truth", `truly at ${board.names[enemy.hex]}${rank ? `: rank ${rank}, ${percent(chance)}` : ""}`];
}

function whereabouts(replay, own, stage) {
  if (own.hex < 0) return absence(own, own.hex, stage);
  const place = own.carrier === NOBODY ? replay.board.names[own.hex] : `in ${replay.pieces[own.carrier].label}`;
  return own.strength > 0 ? `${place}, strength ${own.strength}` : place;
}

function fillRosters(replay, scene) {
  const { board } = replay;
  const { side, stage } = scene;
  // A piece that the roster lacked is listed only while there is something to say of it.
  const isListed = (each) => each.piece.listed || each.hex >= 0 || each.guess;
  const enemies = scene.enemies.filter(isListed);
  const hidden = plural(enemies.filter((enemy) => enemy.guess?.alive).length, "piece");
  const all = { value: NOBODY, pressed: !scene.chosenEnemy, parts: [["name all", "All hidden"], ["note", hidden]] };
  const enemyRows = enemies.map((enemy) => ({
    value: enemy.index,
    pressed: enemy === scene.chosenEnemy,
    parts: [
      ...heading(enemy.piece),
      ["note", guessAbout(board, enemy, stage)],
      scene.truth && truthAbout(board, enemy, stage),
    ],
  }));
  const ownRows = scene.ownPieces.filter(isListed).map((own) => ({
    value: own.index,
    pressed: own === scene.chosenOwn,
    parts: [...heading(own.piece), ["note", whereabouts(replay, own, stage)]],
  }));
  byId("question").textContent = `Where ${side} thinks ${otherSide(side)} is`;
  byId("own-title").textContent = `What ${side} risks`;
  fillList(byId("pieces"), [all, ...enemyRows]);
  fillList(byId("own"), ownRows);
}

function describeHex(replay, scene, hex) {
  const line = (name, value) => element("div", "", element("span", "", name), element("span", "", value));
  const sees = replay.classes.filter((_, sightClass) => scene.watches(sightClass, hex));
  const notes = [sees.length ? `${scene.side} would see ${sees.join(", ")}` : `out of ${scene.side}’s sight`];
  for (const { piece, strength } of [...scene.ownPieces, ...scene.enemies].filter((each) => each.hex === hex)) {
    notes.push(`${piece.side} ${piece.title}${strength > 0 ? `, strength ${strength}` : ""}`);
  }
  for (const event of scene.course.events) {
    if (event.kind !== "loss" || event.hex !== hex || event.stop > scene.stop) continue;
    const { side, title } = replay.pieces[event.piece];
    notes.push(`✕ ${side} ${title}, lost in stage ${scene.course.stage[event.stop]}`);
  }

  const lines = [];
  const inReach = scene.risks?.hexes.indexOf(hex) ?? -1;
  if (inReach >= 0) {
    lines.push(line(`${scene.chosenOwn.piece.title} is seen`, `${scene.risks.exposure[inReach]}%`));
    lines.push(line("and expects to lose", (scene.risks.danger[inReach] / 100).toFixed(2)));
  }
  const hidden = scene.enemies.filter((enemy) => enemy.guess?.alive);
  const chances = hidden.map(({ piece, guess }) => [piece.title, guess.chances[guess.hexes.indexOf(hex)]]);
  const stored = chances.filter(([, chance]) => chance !== undefined).sort((a, b) => b[1] - a[1]);
  lines.push(...stored.map(([title, chance]) => line(title, percent(chance))));
  if (stored.length < hidden.length) {
    const rest = plural(hidden.length - stored.length, stored.length ? "other" : "hidden piece");
    lines.push(line(rest, `under ${percent(scene.view.heat.least)}`));
  }
  return [...notes.map((note) => element("p", "", note)), ...lines];
}
