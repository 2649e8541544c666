/* global Board, MapView, SIDES, byId, drawArrow, drawObjectives, drawZones, element, fillCounterKey */
/* global fillGroundKey, fillList, listenToKeys, loadData, onChoice */
// The scouting report: one side at a time, with an opening, a post or a game chosen.

const POST_COLOUR = "#f0a800";

class Scouting {
  constructor(data) {
    Object.assign(this, data);
    this.board = new Board(data.board);
    this.map = new MapView(this.board, this);
    byId("players").textContent = `Scouting ${this.player}`;
    byId("game").textContent = this.scenario;
    fillCounterKey(this.board.style, this.pieces);
    fillGroundKey(this.board);
    this.listen();
    const [mostPlayed] = SIDES.toSorted((a, b) => this.sides[b].games.length - this.sides[a].games.length);
    const asked = new URLSearchParams(location.hash.slice(1)).get("side");
    this.showSide(SIDES.includes(asked) ? asked : mostPlayed);
  }

  get report() {
    return this.sides[this.side];
  }

  listen() {
    const opening = (index) => ({ keys: [`${index + 1}`], run: () => this.choose("openings", index) });
    listenToKeys([
      ...this.map.commands,
      ...SIDES.map((side) => ({ keys: [side[0]], run: () => this.showSide(side) })),
      ...Array.from({ length: 9 }, (_, index) => opening(index)),
    ]);
    onChoice("views", (side) => this.showSide(side));
    for (const list of ["openings", "posts", "games"]) onChoice(list, (index) => this.choose(list, Number(index)));
  }

  showSide(side) {
    this.side = side;
    this.chosen = { list: "openings", index: 0 };
    history.replaceState(null, "", `#side=${side}`);
    this.fillFindings();
    this.map.home();
    this.draw();
  }

  choose(list, index) {
    if (!(index in this.report[list])) return;
    this.chosen = { list, index };
    this.map.reveal(list === "posts" ? [this.report.posts[index].hex] : this.boldRoutes.flatMap(({ hexes }) => hexes));
    this.draw();
  }

  // The chosen game's routes, or those of the chosen opening's most typical game.
  get boldRoutes() {
    const { list, index } = this.chosen;
    const game = { games: index, openings: this.report.openings[index]?.typical }[list];
    return this.report.games[game]?.routes ?? [];
  }

  // The routes of all the games that have the chosen opening or post.
  get thinRoutes() {
    const games = this.report[this.chosen.list][this.chosen.index]?.games ?? [];
    return games.flatMap((game) => this.report.games[game].routes);
  }

  get action() {
    const played = this.report.games.flatMap((game) => game.routes).flatMap((route) => route.hexes);
    return [...played, ...this.report.posts.map((post) => post.hex), ...this.board.objectiveHexes];
  }

  describe(hex) {
    const post = this.report.posts.find((each) => each.hex === hex);
    const texts = this.report.differences.filter((each) => each.hex === hex).map((each) => each.text);
    return [post && `A favourite post: ${post.note}`, ...texts].filter(Boolean).map((text) => element("p", "", text));
  }

  draw() {
    const counters = this.boldRoutes.map(({ column, hexes }) => {
      const piece = this.pieces[column];
      return { piece, hex: hexes.at(-1), text: piece.label };
    });
    const labels = this.report.posts.map((post) => ({ hex: post.hex, text: post.label, colour: "#7a5200" }));
    this.map.paint((context) => this.drawPlay(context, this.map.camera), [...counters, ...labels], this.action);
    this.fillLists();
  }

  drawPlay(context, camera) {
    const colour = this.board.style.sides[this.side];
    drawZones(context, camera, 1);
    for (const { hexes } of this.thinRoutes) {
      const line = new Path2D();
      for (const hex of hexes) line.lineTo(...this.board.centre(hex));
      camera.stroke(context, line, `${colour}58`, 2);
    }
    drawObjectives(context, camera);
    this.report.posts.forEach((post, index) => {
      const { area, border } = this.board.region([post.hex]);
      camera.fill(context, area, `${POST_COLOUR}${this.isChosen("posts", index) ? "ff" : "60"}`);
      camera.stroke(context, border, POST_COLOUR, 2);
    });
    for (const { hexes } of this.boldRoutes) {
      if (hexes.length > 1) drawArrow(context, camera, hexes, colour);
    }
  }

  isChosen(list, index) {
    return this.chosen.list === list && this.chosen.index === index;
  }

  fillFindings() {
    const { report } = this;
    for (const button of byId("views").children) {
      button.textContent = `As ${button.value} (${this.sides[button.value].games.length})`;
      button.setAttribute("aria-pressed", button.value === this.side);
    }
    byId("summary").textContent = `As ${this.side}: ${report.summary}`;
    byId("caution").textContent = report.caution;
    byId("findings").hidden = !report.games.length;
    byId("predictability").textContent = report.predictability;
    byId("openings-title").textContent = `Openings, to stage ${report.openingUntil}`;
    byId("no-posts").hidden = report.posts.length > 0;
    const texts = report.differences.length ? report.differences.map((each) => each.text) : ["Nothing beyond chance."];
    byId("differences").replaceChildren(...texts.map((text) => element("li", "", text)));
    byId("compared").textContent = `Compared with ${report.comparedWith} in which others had ${this.side}.`;
    byId("alike").replaceChildren(...report.alike.map((text) => element("li", "", text)));
  }

  fillLists() {
    const { report } = this;
    const named = (games) => `Games ${games.map((game) => report.games[game].reference).join(", ")}.`;
    const details = {
      openings: (opening) => `${opening.text} ${named(opening.games)}`,
      posts: (post) => named(post.games),
      games: (game) => game.id,
    };
    for (const [list, detail] of Object.entries(details)) {
      const rows = report[list].map((entry, value) => ({
        value,
        pressed: this.isChosen(list, value),
        parts: [
          ["name", list === "games" ? `Game ${entry.reference}: ${entry.title}` : entry.title],
          ["note", entry.note],
          (list === "games" || this.isChosen(list, value)) && ["detail", detail(entry)],
        ],
      }));
      fillList(byId(list), rows);
    }
  }
}

loadData().then((data) => {
  window.fogcast = new Scouting(data);
});
