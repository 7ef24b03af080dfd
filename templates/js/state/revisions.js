import nodePath from "node:path";
import { namesIn, readRecord, removeFile, sweep, writeRecord } from "../files.js";
import { isObject } from "../json.js";

const KEPT_REVISIONS = 200;

/** @param {Store} store */
const revisionDir = (store) => nodePath.join(store.dir, "revisions");

/** @type {(store: Store, number: number) => string} */
const revisionFile = (store, number) => nodePath.join(revisionDir(store), `${number}.json`);

/**
 * @param {Store} store
 * @returns {number[]} newest first
 */
export const revisionNumbers = (store) =>
  namesIn(revisionDir(store))
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => b - a);

/** @type {(store: Store, number: number) => Revision | undefined} */
export function readRevision(store, number) {
  const revision = readRecord(revisionFile(store, number));
  return isObject(revision?.state) ? revision : undefined;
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
 * Records a revision and forgets the oldest. The caller holds the lock.
 * @param {Store} store
 * @param {number} revision
 * @param {Omit<Revision, "revision" | "time">} entry
 */
export function addRevision(store, revision, entry) {
  writeRecord(revisionFile(store, revision), { revision, time: new Date().toISOString(), ...entry });
  if (revision >= KEPT_REVISIONS) removeFile(revisionFile(store, revision - KEPT_REVISIONS));
  if (revision > 0 && revision % KEPT_REVISIONS === 0) sweep(revisionDir(store), 60_000, ".tmp.");
}
