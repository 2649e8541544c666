/* global NOBODY, SIDES */
/* exported readAddress, writeAddress */
// The page's state in its address. A side's view is written by its step, since a frame's number tells of hidden moves.

const OFF = ["false", "0", "no", "off"];

function readAddress(replay) {
  const address = new URLSearchParams(location.hash.slice(1).toLowerCase());
  const number = (name) => (/^-?\d+$/.test(address.get(name)) ? Number(address.get(name)) : undefined);
  const flag = (name) => address.has(name) && !OFF.includes(address.get(name));
  const side = SIDES.includes(address.get("side")) ? address.get("side") : "red";
  const { frames, last } = replay.course(side, false);
  return {
    side,
    frame: number("frame") ?? frames[Math.min(Math.max(number("step") ?? 0, 0), last)],
    truth: flag("truth"),
    review: flag("review"),
    piece: number("piece") ?? NOBODY,
    own: number("own") ?? NOBODY,
    risk: flag("danger") ? "danger" : "exposure",
  };
}

function writeAddress(replay, { frame, side, truth, review, piece, own, risk }) {
  const parts = [
    truth ? `frame=${frame}` : `step=${replay.course(side, false).stopAt[frame]}`,
    `side=${side}`,
    piece !== NOBODY && `piece=${piece}`,
    own !== NOBODY && `own=${own}`,
    risk === "danger" && "danger",
    review && "review",
    truth && "truth",
  ];
  history.replaceState(null, "", `#${parts.filter(Boolean).join("&")}`);
}
