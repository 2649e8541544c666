/* global SIDES, percent */
/* exported byId, fillFixedText, fillPanel, fillTip */
// The page's text. Names only ever go in as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function fillFixedText(replay) {
  const player = (side) => (replay.players[side] ? `${replay.players[side]} (${side})` : side);
  const result = replay.winner === "draw" ? " · drawn" : replay.winner ? ` · ${replay.winner} won` : "";
  byId("players").textContent = SIDES.map(player).join(" against ") + result;
  byId("game").textContent = `${replay.scenario} · ${replay.id}`;
  byId("model").textContent = `Model: ${replay.model}. Sight: ${replay.sight}. Hexes out of sight are shaded.`;
  byId("scale").style.background = `linear-gradient(to right, ${replay.style.heat.join(", ")})`;
  for (let chance = replay.style.faintest; chance < 1.01; chance *= 10) byId("ticks").append(element("span", "", `${+(100 * chance).toPrecision(1)}%`));
  for (const [name, colour] of Object.entries(replay.style.terrain)) {
    if (!replay.terrain.includes(replay.terrains.indexOf(name))) continue;
    const swatch = element("i", "");
    swatch.style.background = colour;
    byId("key").append(element("span", "", swatch, name));
  }
  byId("key").append(element("span", "", "★ objective"), element("span", "", "browner is higher"));
  byId("timeline").ariaValueMax = replay.last;
}

function guess(replay, piece) {
  if (piece.hex < 0) return "destroyed";
  if (!piece.hidden) return `in sight at ${replay.place(piece.hex)}`;
  const best = piece.codes.indexOf(Math.min(...piece.codes));
  return best < 0 ? "could be anywhere" : `${percent(replay.decode(piece.codes[best]))} at ${replay.place(piece.hexes[best])}`;
}

function fillPanel(replay, state, belief) {
  const { frame, side, truth } = state;
  const stage = replay.stage[frame];
  const rows = [[element("b", "", "All hidden pieces"), element("span", "guess", `${belief.pieces.filter((piece) => piece.hidden).length} of ${belief.pieces.length}`)]];
  for (const piece of belief.pieces) {
    rows.push([element("b", "", piece.name), element("span", "guess", guess(replay, piece))]);
    if (truth && piece.hidden) rows.at(-1).push(element("span", "truth", `truly at ${replay.place(piece.hex)}: rank ${piece.rank}, ${percent(piece.trueChance)}`));
  }
  // The buttons stay and their contents change, so that a click or the focus survives a step.
  const list = byId("pieces");
  if (list.children.length !== rows.length) list.replaceChildren(...rows.map(() => element("button", "")));
  rows.forEach((contents, row) => {
    Object.assign(list.children[row], { value: row - 1, ariaPressed: row - 1 === state.piece }).replaceChildren(...contents);
    for (const part of contents) part.style.pointerEvents = "none";
  });

  byId("question").textContent = `Where ${side} thinks ${SIDES.find((each) => each !== side)} is`;
  byId("legend-title").textContent = state.piece < 0 ? "Highest chance of any piece" : `Chance of ${belief.pieces[state.piece].name}`;
  const events = replay.events[side].filter((event) => event.frame <= frame && replay.stage[event.frame] === stage);
  byId("events").replaceChildren(...(events.length ? events.slice(-8).reverse().map((event) => event.text) : ["No contact."]).map((text) => element("li", "", text)));
  const mover = replay.mover(stage) === "both" ? "both move" : `${replay.mover(stage)} moves`;
  byId("status").textContent = `Stage ${stage}, ${mover} · frame ${frame} of ${replay.last}${replay.tick ? ` · tick ${replay.tick[frame]}` : ""}`;
  byId("timeline").ariaValueNow = frame;
  byId("surprise").disabled = !replay.views[side].surprises.length;
  for (const button of byId("views").children) button.ariaPressed = button.dataset.view === (truth ? "truth" : side);
}

function fillTip(map, state, belief, shows) {
  const { replay } = map;
  const { hover: hex, frame } = state;
  const tip = byId("tip");
  tip.hidden = hex < 0;
  if (hex < 0) return;
  const goal = replay.objectives.find((each) => each.hex === hex);
  const ground = [replay.terrains[replay.terrain[hex]], replay.road[hex] && "road", `height ${replay.height[hex]}`, goal && `objective worth ${goal.value}`];
  const sees = replay.classes.filter((_, index) => belief.watches(index, hex));
  const present = replay.pieces.flatMap((piece, column) => {
    const strength = replay.strength[frame][column];
    return replay.hexes[frame][column] === hex && shows(frame, column) ? [`${piece.side} ${piece.name}${strength > 0 ? `, strength ${strength}` : ""}`] : [];
  });
  const chances = belief.pieces
    .filter((piece) => piece.hidden)
    .map((piece) => [piece, piece.hexes.includes(hex) ? replay.decode(piece.codes[piece.hexes.indexOf(hex)]) : 0])
    .sort((a, b) => b[1] - a[1])
    .filter(([piece], place) => place < 8 || piece.index === state.piece);
  tip.replaceChildren(
    element("b", "", `Hex ${replay.place(hex)}${replay.numbers ? ` · no. ${replay.numbers[hex]}` : ""}`),
    ...[ground.filter(Boolean).join(", "), sees.length ? `${state.side} would see ${sees.join(", ")}` : `out of ${state.side}’s sight`, ...present].map((text) => element("p", "", text)),
    ...chances.map(([piece, chance]) => element("div", "", element("span", "", piece.name), element("span", "", chance ? percent(chance) : `under ${percent(replay.leastStored)}`))),
  );
  const [x, y] = map.toScreen(hex);
  const { clientWidth: width, clientHeight: height } = map.ground;
  const gap = map.scale / 2 + 10;
  tip.style.left = `${Math.max(x + gap + tip.offsetWidth > width ? x - gap - tip.offsetWidth : x + gap, 0)}px`;
  tip.style.top = `${Math.max(Math.min(y - 20, height - tip.offsetHeight), 0)}px`;
}
