/* exported SIDES, CERTAIN, byId, element, otherSide, percent, plural, unpack, loadData, sharpContext */
// What every script needs. Users' names only ever enter the page as text nodes.

const SIDES = ["red", "blue"];
const CERTAIN = 10000; // chances come in hundredths of a per cent, already rounded

const byId = (id) => document.getElementById(id);
const otherSide = (side) => SIDES[1 - SIDES.indexOf(side)];
const percent = (chance) => (chance ? `${(chance / 100).toFixed(chance >= 100 ? 1 : 2)}%` : "under 0.01%");
const plural = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

// Children that are empty or false are left out.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).arrayBuffer();
}

async function loadData() {
  return JSON.parse(new TextDecoder().decode(await unpack(byId("data").textContent)));
}

// A cleared context in CSS pixels, as sharp as the screen allows.
function sharpContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  return context;
}
