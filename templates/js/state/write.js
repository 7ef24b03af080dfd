// The write path, inside a transaction: lockState, judge the change, commit.

import { putRecord } from "../folder/records.js";
import { transactionOf } from "../folder/transaction.js";
import { fingerprint } from "../lib/fingerprint.js";
import { equal } from "../lib/json.js";
import { lockMainFile, renameNextFile, stageMainFile } from "./main-file.js";
import { headName, loadState, renameFields } from "./read.js";
import { addRevision, stateOfRevision } from "./revisions.js";

/** @type {(slot: Slot, head: Head) => void} */
export const saveHead = (slot, head) => putRecord(slot.store, headName(slot), head);

/**
 * Reads a state in order to write it. An edit by hand becomes a revision first.
 * @param {Slot} slot
 * @returns {{head?: Head, state: JsonObject}}
 */
export function lockState(slot) {
  const { store, file } = slot;
  // Once this transaction has the lock, a file that waits to be renamed is its own, and waits for its commit.
  const isNewlyLocked = file && !transactionOf(store).locks.has(file.dir) && lockMainFile(store, file);
  const { head, edited, state, isLate } = loadState(slot);
  if (isNewlyLocked && isLate) renameNextFile(file);
  const isIntact = head?.sum === fingerprint(head?.state);
  if (!head || (isIntact && equal(edited, head.state))) return { head, state };
  const before = isIntact ? head.state : (stateOfRevision(slot, head.revision) ?? {});
  return { head: saveWithFile(slot, addRevision(slot, head, { surface: "external", state: edited }, before)), state };
}

/**
 * Saves a head, and the file that shows it.
 * @type {(slot: Slot, head: Head, patch?: unknown) => Head}
 */
export function saveWithFile(slot, head, patch) {
  if (slot.file) stageMainFile(slot.store, slot.file, head.state, patch);
  const saved = slot.file ? { ...head, filed: head.revision } : head;
  saveHead(slot, saved);
  return saved;
}

/**
 * Writes a state as the next revision.
 * @param {Slot} slot
 * @param {ReturnType<typeof lockState>} before
 * @param {Write} write
 */
export function commit(slot, before, write) {
  const earlier = before.head ?? addRevision(slot, undefined, { surface: "initial", state: before.state });
  const writers = renameFields(slot.spec, earlier.writers);
  const head = addRevision(slot, { ...earlier, writers }, write, before.state);
  const patches = Number(write.patch !== undefined);
  const counts = { step: head.step + patches, accepted: head.accepted + patches };
  const open = { status: undefined, result: undefined, initial: slot.spec.initialState };
  return saveWithFile(slot, { ...head, ...counts, ...open }, write.patch).revision;
}
