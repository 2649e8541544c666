/* global byId, counterIcon, element */
/* exported fillList, onChoice, fillCounterKey, fillGroundKey */
// Lists to choose from, and the key to the map.

// A row is {value, pressed, parts}, and a part is [class, text]. A button is kept for as long as its value is listed,
// and filled only when it changes, so that a click or the focus survives a step.
function fillList(list, rows) {
  const buttons = new Map([...list.children].map((button) => [button.value, button]));
  const wanted = rows.map(({ value, pressed, parts }) => {
    const button = buttons.get(String(value)) ?? Object.assign(element("button", ""), { value });
    const contents = JSON.stringify([pressed, parts]);
    if (button.contents !== contents) {
      button.contents = contents;
      button.setAttribute("aria-pressed", pressed);
      button.replaceChildren(...parts.filter(Boolean).map(([className, text]) => element("span", className, text)));
    }
    return button;
  });
  const isSame = wanted.length === list.children.length && wanted.every((button, at) => button === list.children[at]);
  if (isSame) return;
  const focused = wanted.find((button) => button === document.activeElement);
  list.replaceChildren(...wanted);
  focused?.focus({ preventScroll: true });
}

// `choose` gets the value of the button that was pressed in a list.
function onChoice(id, choose) {
  byId(id).addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    choose(button.value);
    byId("map").scrollIntoView({ block: "nearest" }); // on a phone, a list may be far below the map
  });
}

// One counter of each kind, and then `more`: pairs of a stack and what it means.
function fillCounterKey(style, pieces, more = []) {
  const examples = new Map();
  for (const piece of pieces) {
    if (piece.listed && !examples.has(piece.kind)) examples.set(piece.kind, piece);
  }
  const kinds = [...examples.values()].map((piece) => [[{ piece }], `${piece.label}: ${piece.kind}`]);
  for (const [stack, text] of [...kinds, ...more]) {
    byId("counter-key").append(element("span", "", counterIcon(style, stack), text));
  }
}

function fillGroundKey(board) {
  for (const [name, colour] of Object.entries(board.terrainKey)) {
    const swatch = element("i", "swatch");
    swatch.style.background = colour;
    byId("ground-key").append(element("span", "", swatch, name));
  }
  const notes = ["★ objective", "browner is higher", board.zones.length && "dotted: start zone"];
  byId("ground-key").append(...notes.filter(Boolean).map((note) => element("span", "", note)));
}
