import { equal, isObject, own } from "../lib/json.js";

/**
 * What turns one value into another, in about the size of what is new.
 * @type {(before: unknown, after: unknown) => Change}
 */
export function changeBetween(before, after) {
  if (Array.isArray(before) && Array.isArray(after)) return { items: piecesBetween(before, after) };
  if (typeof before === "string" && typeof after === "string" && after.includes("\n"))
    return { lines: piecesBetween(before.split("\n"), after.split("\n")) };
  if (!isObject(before) || !isObject(after)) return { is: after };
  /** @type {(a: unknown, b: unknown) => boolean} the order of keys counts too */
  const differ = (a, b) => a !== b && JSON.stringify(a) !== JSON.stringify(b);
  const differing = Object.keys({ ...before, ...after }).filter((key) => differ(own(before, key), own(after, key)));
  const members = Object.fromEntries(
    differing.map((key) => [key, Object.hasOwn(after, key) ? changeBetween(own(before, key), after[key]) : null]),
  );
  const order = Object.keys(after);
  const natural = Object.keys({ ...before, ...after }).filter((key) => Object.hasOwn(after, key));
  return equal(order, natural) ? { members } : { members, order };
}

/** @type {(before: unknown[], after: unknown[]) => ChangePiece[]} */
function piecesBetween(before, after) {
  const texts = before.map((item) => JSON.stringify(item));
  const firstAt = new Map(texts.map((text, i) => /** @type {[string, number]} */ ([text, i])).reverse());
  /** @type {ChangePiece[]} */
  const pieces = [];
  for (const item of after) {
    const text = JSON.stringify(item);
    const run = pieces.at(-1);
    const start = firstAt.get(text);
    if (Array.isArray(run) && texts[run[0] + run[1]] === text) run[1]++;
    else pieces.push(start === undefined ? { is: item } : [start, 1]);
  }
  return pieces;
}

/** @type {(before: any, change: Change) => any} */
export function applyChange(before, change) {
  const { is, members, order, items } = change;
  /** @type {(earlier: unknown[], pieces: ChangePiece[]) => unknown[]} */
  const joined = (earlier, pieces) =>
    pieces.flatMap((piece) => (Array.isArray(piece) ? earlier.slice(piece[0], piece[0] + piece[1]) : [piece.is]));
  if (items) return joined(before, items);
  if (change.lines) return joined(before.split("\n"), change.lines).join("\n");
  if (!members) return is;
  const keys = order ?? Object.keys({ ...before, ...members }).filter((key) => own(members, key) !== null);
  return Object.fromEntries(
    keys.map((key) => [key, own(members, key) ? applyChange(own(before, key), own(members, key)) : before[key]]),
  );
}
