/* exported Replay, SIDES, percent */
// The page's data, and questions about it. Nothing here draws.

const SIDES = ["red", "blue"];

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

function percent(chance) {
  return `${(100 * chance).toFixed(chance >= 0.01 ? 1 : 2)}%`;
}

class Replay {
  static async load(base64) {
    return new Replay(JSON.parse(new TextDecoder().decode(await unpack(base64))));
  }

  constructor(data) {
    Object.assign(this, data);
    this.size = this.rows * this.cols;
    this.last = this.stage.length - 1;
    this.stageStarts = this.stage.flatMap((stage, frame) => (stage === this.stage[frame - 1] ? [] : [frame]));
    this.unpacked = new Map();
    this.events = Object.fromEntries(SIDES.map((side) => [side, this.listEvents(side)]));
  }

  rowCol(hex) {
    return [Math.floor(hex / this.cols), hex % this.cols];
  }

  place(hex) {
    return `(${this.rowCol(hex).join(", ")})`;
  }

  mover(stage) {
    return this.turns[(stage - 1) % this.turns.length];
  }

  decode(code) {
    return Math.exp(-code / this.codesPerNat);
  }

  // Whether `side` knows where a piece is.
  knows(side, frame, column) {
    const view = this.views[side];
    return this.pieces[column].side === side || view.seen[frame][view.enemies.indexOf(column)] === 1;
  }

  carrierOf(frame, column) {
    return this.columns[this.pieces[column].side][this.carrier[frame][column]];
  }

  listEvents(side) {
    const events = [];
    const name = (column) => `${this.pieces[column].side} ${this.pieces[column].name}`;
    for (const [frame, shooter, target, loss] of this.shots) {
      events.push({ frame, kind: "shot", text: `${name(shooter)} ${loss ? `hits ${name(target)} for ${loss}` : `misses ${name(target)}`}` });
    }
    for (let frame = 1; frame <= this.last; frame++) {
      this.hexes[frame].forEach((hex, column) => {
        if (hex < 0 && this.hexes[frame - 1][column] >= 0) {
          events.push({ frame, kind: "kill", side: this.pieces[column].side, text: `${name(column)} is destroyed` });
        } else if (this.knows(side, frame, column) && !this.knows(side, frame - 1, column)) {
          events.push({ frame, kind: "sighting", text: `${name(column)} is sighted at ${this.place(hex)}` });
        }
      });
    }
    return events.sort((a, b) => a.frame - b.frame);
  }

  chunk(side, stage) {
    const key = `${side} ${stage}`;
    if (!this.unpacked.has(key)) {
      if (this.unpacked.size >= 8) this.unpacked.delete(this.unpacked.keys().next().value);
      this.unpacked.set(key, unpack(this.views[side].chunks[stage - 1]));
    }
    return this.unpacked.get(key);
  }

  // A side's sight, and each enemy's likely hexes, at a frame.
  async belief(side, frame) {
    const view = this.views[side];
    const stage = this.stage[frame];
    const buffer = await this.chunk(side, stage);
    if (stage < view.chunks.length) this.chunk(side, stage + 1); // ready before play gets there
    const [sightAt, ...offsets] = view.offsets[view.observation[frame]];
    const stride = Math.ceil(this.size / 8);
    const bits = new Uint8Array(buffer, sightAt, stride * this.classes.length);
    const pieces = offsets.map((offset, index) => {
      const words = new Uint16Array(buffer, offset);
      const count = words[0];
      const column = view.enemies[index];
      return {
        ...this.pieces[column],
        index,
        hex: this.hexes[frame][column],
        hidden: this.hexes[frame][column] >= 0 && !view.seen[frame][index],
        rank: view.rank[frame][index],
        trueChance: this.decode(view.code[frame][index]),
        hexes: words.subarray(1, 1 + count),
        codes: words.subarray(1 + count, 1 + 2 * count),
      };
    });
    const watches = (sightClass, hex) => hex >= 0 && (bits[sightClass * stride + (hex >> 3)] & (128 >> (hex & 7))) > 0;
    return { pieces, watches };
  }
}
