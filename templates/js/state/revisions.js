import { namesIn, readRecord } from "../folder/read.js";
import { removeFile, writeRecord } from "../folder/write.js";
import { isObject } from "../lib/json.js";
import { renameFields } from "./read.js";

const KEPT_REVISIONS = 200;

/** @type {(store: Store, number: number) => string} */
const revisionFile = (store, number) => `${store.prefix}revisions/${number}.json`;

/**
 * @param {Store} store
 * @returns {number[]} newest first
 */
export const revisionNumbers = (store) =>
  namesIn(store.task, `${store.prefix}revisions/`)
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => b - a);

/**
 * Most hooks need this, so it neither sorts nor compiles a pattern.
 * @param {Store} store
 */
export function lastRevision(store) {
  let last = -1;
  for (const name of namesIn(store.task, `${store.prefix}revisions/`)) {
    const number = Number.parseInt(name, 10);
    if (number > last && name === `${number}.json`) last = number;
  }
  return last;
}

/** @type {(store: Store, number: number) => Revision | undefined} */
export function readRevision(store, number) {
  const revision = readRecord(store.task, revisionFile(store, number));
  return isObject(revision?.state) ? { ...revision, state: renameFields(store.task.spec, revision.state) } : undefined;
}

/**
 * The readable revisions after a number, newest first.
 * @param {Store} store
 * @param {number} after
 */
export function* revisionsSince(store, after) {
  for (const number of revisionNumbers(store)) {
    const revision = number > after && readRevision(store, number);
    if (revision) yield revision;
  }
}

/**
 * Records a revision and forgets the oldest.
 * @param {Store} store
 * @param {number} revision
 * @param {Omit<Revision, "revision" | "time">} entry
 * @param {Lock} lock
 */
export function addRevision(store, revision, entry, lock) {
  writeRecord(store.task, revisionFile(store, revision), { revision, time: new Date().toISOString(), ...entry }, lock);
  if (revision >= KEPT_REVISIONS) removeFile(store.task, revisionFile(store, revision - KEPT_REVISIONS));
}
