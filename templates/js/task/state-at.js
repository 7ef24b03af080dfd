import { shorten } from "../lib/text.js";
import { currentState } from "../state/read.js";
import { readRevision, revisionNumbers } from "../state/revisions.js";

/**
 * What the read tool gives: the state as it is, or as it was.
 * @param {Store} store
 * @param {unknown} revision
 */
export function stateAt(store, revision) {
  if (revision === undefined) return currentState(store);
  const found = /^\d+$/.test(String(revision)) && readRevision(store, Number(revision));
  if (found) return found.state;
  const numbers = revisionNumbers(store);
  const known = numbers.length > 0 ? `${numbers.at(-1)} to ${numbers[0]}` : "none";
  throw new Error(
    `task "${store.task.name}" has no revision ${shorten(JSON.stringify(revision), 40)}; it has ${known}`,
  );
}
