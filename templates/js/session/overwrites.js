import { canonical, isObject, own } from "../lib/json.js";
import { readRevision, revisionNumbers } from "../state/revisions.js";

/**
 * The smallest pieces that a value can lose: the items of a list, the lines of a text, any other value whole.
 * @param {unknown} value
 * @param {unknown} [patch] what it counts up is no loss
 * @returns {string[]}
 */
function piecesOf(value, patch) {
  if (value === undefined || own(patch, "$increment") !== undefined) return [];
  if (isObject(value))
    return Object.keys(value).flatMap((key) =>
      piecesOf(value[key], own(patch, key)).map((piece) => `${canonical(key)}:${piece}`),
    );
  if (typeof value === "string") return value.split("\n").filter(Boolean).map(canonical);
  return Array.isArray(value) ? value.map((item) => `[${canonical(item)}]`) : [canonical(value)];
}

/**
 * The fields in which a patch would replace or drop what a holder wrote. A piece belongs to the first of the open
 * sessions that wrote the state with it, so what a holder took up from an ended session is the holder's too.
 * @param {Store} store
 * @param {{before: JsonObject, after: JsonObject, patch: JsonObject}} change
 * @param {string} session
 * @param {string[]} holders
 */
export function overwrittenFields(store, { before, after, patch }, session, holders) {
  const numbers = revisionNumbers(store);
  return Object.keys(patch).filter((field) => {
    const kept = new Set([after, store.task.spec.initialState].flatMap((state) => piecesOf(own(state, field))));
    let lost = piecesOf(own(before, field), patch[field]).filter((piece) => !kept.has(piece));
    const isHolders = new Map();
    for (const number of numbers) {
      const revision = lost.length > 0 && readRevision(store, number);
      if (!revision) break;
      const present = new Set(piecesOf(own(revision.state, field)));
      lost = lost.filter((piece) => present.has(piece));
      const byHolder = holders.includes(String(revision.session));
      if (byHolder || revision.session === session) for (const piece of lost) isHolders.set(piece, byHolder);
    }
    return [...isHolders.values()].includes(true);
  });
}
