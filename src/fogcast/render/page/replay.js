/* global Board, SIDES, otherSide, unpack */
/* exported Replay, DESTROYED, NOBODY */
// The game's data, looked up. Nothing here draws, or works anything out.

const DESTROYED = -1; // in place of a hex; any other negative is off the map, or not seen
const NOBODY = -1; // in place of a piece
const STAGES_KEPT = 8; // unpacked

// A track is rows of a stop and some values, with a row wherever they change.
function placeInTrack(track, stop) {
  let [low, high] = [0, track.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (track[middle][0] <= stop) low = middle;
    else high = middle - 1;
  }
  return low;
}

const valuesAt = (track, stop) => track[placeInTrack(track, stop)].slice(1);

// A block's hexes, and then each of its `arrays` of values for them.
function readBlock(buffer, offset, arrays) {
  const words = new Uint16Array(buffer, offset);
  const count = words[0] + 1;
  const hexes = words.slice(1, 1 + count);
  for (let at = 1; at < count; at++) hexes[at] += hexes[at - 1];
  const values = (array) => words.subarray(1 + count * (array + 1), 1 + count * (array + 2));
  return [hexes, ...Array.from({ length: arrays }, (_, array) => values(array))];
}

// The game as one side knew it, by its steps, or as it truly was, by frames. Either is a "stop".
class Course {
  constructor(...parts) {
    Object.assign(this, ...parts);
    this.last = this.stage.length - 1;
    this.stageStarts = this.stage.flatMap((stage, stop) => (stage === this.stage[stop - 1] ? [] : [stop]));
  }

  stateAt(column, stop) {
    const [hex, strength, carrier] = valuesAt(this.tracks[column], stop);
    return { hex, strength, carrier };
  }

  // The rows of a piece's track that are in force from stop `first` to stop `last`.
  between(column, first, last) {
    const track = this.tracks[column];
    return track.slice(placeInTrack(track, first), placeInTrack(track, last) + 1);
  }
}

class Replay {
  constructor(data) {
    Object.assign(this, data);
    this.board = new Board(data.board);
    this.lastFrame = this.truth.stage.length - 1;
    this.rosters = Object.fromEntries(SIDES.map((side) => [side, this.pieces.filter((piece) => piece.side === side)]));
    this.unpacked = new Map();
    for (const view of Object.values(this.views)) {
      view.courses = { known: new Course(view.known, view.knownStory), truth: new Course(this.truth, view.trueStory) };
    }
  }

  course(side, truth) {
    return this.views[side].courses[truth ? "truth" : "known"];
  }

  mover(stage) {
    return this.turns[(stage - 1) % this.turns.length];
  }

  stageBlocks(side, stage) {
    const key = `${side} ${stage}`;
    if (!this.unpacked.has(key)) {
      if (this.unpacked.size >= STAGES_KEPT) this.unpacked.delete(this.unpacked.keys().next().value);
      this.unpacked.set(key, unpack(this.views[side].heat.stages[stage - 1]));
    }
    return this.unpacked.get(key);
  }

  // All that is shown for the page's `state`. With the truth off, it reads only the side's own course.
  async scene(state) {
    const { side, frame, truth } = state;
    const view = this.views[side];
    const course = this.course(side, truth);
    const [stop, step] = [course.stopAt[frame], view.known.stopAt[frame]];
    const stage = course.stage[stop];
    const blocks = await this.stageBlocks(side, stage);
    if (stage < view.heat.stages.length) this.stageBlocks(side, stage + 1); // ready before play gets there

    const own = this.rosters[side].map((piece, index) => ({ piece, index, ...course.stateAt(piece.column, stop) }));
    const enemies = this.rosters[otherSide(side)].map((piece, index) => ({
      piece,
      index,
      ...course.stateAt(piece.column, stop),
      ...this.beliefAbout(view, piece, index, step, blocks),
      verdict: truth ? valuesAt(view.verdicts.ranks[index], frame) : null, // its true hex's rank and chance
    }));
    const bytesPerClass = Math.ceil(this.board.colour.length / 8);
    const bits = new Uint8Array(blocks, view.heat.sight[step], bytesPerClass * this.classes.length);
    const watches = (sightClass, hex) => (bits[sightClass * bytesPerClass + (hex >> 3)] & (128 >> (hex & 7))) > 0;
    const risks = state.own === NOBODY ? null : await this.risksOf(view, state.own, step);
    const when = { hindsight: state.review || truth, stop, step, stage };
    const pieces = { ownPieces: own, enemies, chosenOwn: own[state.own], chosenEnemy: enemies[state.piece] };
    return { ...state, ...when, ...pieces, board: this.board, view, course, watches, risks };
  }

  // `knownHex` is what the side knows. `guess` is its belief, if it thinks that the piece is hidden or still to come.
  beliefAbout(view, piece, index, step, blocks) {
    const knownHex = view.courses.known.stateAt(piece.column, step).hex;
    const [offset, likeliest, chance, alive] = valuesAt(view.heat.guesses[index], step);
    if (offset < 0 || knownHex >= 0 || knownHex === DESTROYED) return { knownHex, guess: null };
    const [hexes, chances] = readBlock(blocks, offset, 1);
    return { knownHex, guess: { likeliest, chance, alive, hexes, chances } };
  }

  // On the hexes in an own piece's reach: its exposure in per cent, and its danger in hundredths of strength.
  async risksOf(view, index, step) {
    const [offset, stage] = valuesAt(view.risks.tracks[index], step);
    if (offset < 0) return null;
    view.riskBlocks ??= unpack(view.risks.blocks);
    const [hexes, exposure, danger] = readBlock(await view.riskBlocks, offset, 2);
    return { stage, hexes, exposure, danger };
  }
}
