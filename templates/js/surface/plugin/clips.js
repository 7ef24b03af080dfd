import { saveHistory } from "../../cuts/history.js";
import { reasonOf } from "../../lib/json.js";

/**
 * Reads history with its long results clipped, and saves the whole text of those that are clipped for the first time.
 * @param {MainAgent} main
 * @param {(limit?: number) => Piece[]} read
 * @param {string} [savedThrough] the last piece that was saved so
 * @returns {{pieces: Piece[], folder?: string, fault?: string}} nothing is clipped after a fault
 */
export function readClipped({ task, session }, read, savedThrough) {
  const pieces = read(task.spec.maxObservationChars);
  const clipped = pieces.filter((piece) => piece.clipped);
  const unsaved = clipped.slice(clipped.findIndex((piece) => piece.id === savedThrough) + 1);
  try {
    const folder = unsaved.length > 0 ? saveHistory(task, session, unsaved) : undefined;
    for (const piece of clipped) piece.saved = true;
    return { pieces, folder };
  } catch (error) {
    return { pieces: read(), fault: reasonOf(error) };
  }
}
