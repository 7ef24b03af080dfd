import fs from "node:fs";
import { writeAtomic, writeRecord } from "../files.js";
import { equal, reasonOf } from "../json.js";
import { makeStateDir } from "../project.js";
import { changesOf, judgePatch, unwrapPatch } from "./judge.js";
import { withLock } from "./lock.js";
import { currentState, metaFile, readMeta } from "./read.js";
import { addRevision, readRevision, revisionNumbers } from "./revisions.js";

/**
 * The write path: lock, read, merge, validate, write atomically, record.
 * @param {Store} store
 * @param {unknown} given
 * @param {Origin} origin
 * @returns {Outcome}
 */
export function applyPatch(store, given, origin) {
  const { spec } = store.project;
  const patch = unwrapPatch(given);
  if (!fs.existsSync(store.dir)) {
    const verdict = judgePatch(spec, spec.initialState, patch);
    if (!verdict.ok) return verdict; // A refusal does not wake a fresh clone.
  }
  return withStore(store, (confirm) => {
    const before = currentState(store);
    const verdict = judgePatch(spec, before, patch);
    const meta = readMeta(store);
    /** @param {string} name */
    const next = (name) => (Number(meta[name]) || 0) + 1;
    if (!verdict.ok) {
      writeRecord(metaFile(store), { ...meta, patchesRefused: next("patchesRefused") });
      return verdict;
    }
    const counts = { step: next("step"), patchesAccepted: next("patchesAccepted") };
    const { revision, warnings } = commit(store, before, { ...origin, patch, state: verdict.state }, confirm, counts);
    return { ...verdict, revision, step: counts.step, warnings: [...verdict.warnings, ...warnings] };
  });
}

/**
 * Holds a state's lock.
 * @template T
 * @param {Store} store
 * @param {(confirm: () => void) => T} action
 */
export function withStore(store, action) {
  makeStateDir(store.project);
  fs.mkdirSync(store.dir, { recursive: true });
  return withLock(store.file, action);
}

/**
 * Writes a state and records it. The caller holds the lock.
 * @param {Store} store
 * @param {JsonObject | undefined} before nothing, when the file could not be read
 * @param {Omit<Revision, "revision" | "time" | "changes">} entry
 * @param {() => void} confirm
 * @param {JsonObject} counts members for the meta file
 */
export function commit(store, before, { state, ...entry }, confirm, counts = {}) {
  let revision = (revisionNumbers(store)[0] ?? -1) + 1;
  const last = readRevision(store, revision - 1)?.state;
  if (before && !equal(before, last)) {
    // The first state, an edit by hand, or the work of a writer that died before recording it.
    const surface = revision === 0 ? "initial" : "external";
    addRevision(store, revision++, { surface, changes: changesOf(last ?? {}, before), state: before });
  }
  writeAtomic(store.file, `${JSON.stringify({ version: 1, state }, null, 2)}\n`, confirm);
  try {
    addRevision(store, revision, { ...entry, changes: changesOf(before ?? last ?? {}, state), state });
    const now = new Date().toISOString();
    const meta = { startedAt: now, ...readMeta(store), ...counts, status: "running", lastActivityAt: now };
    writeRecord(metaFile(store), { ...meta, finishedAt: undefined, result: undefined });
    return { revision, warnings: [] };
  } catch (error) {
    // Reporting a failure now would make the caller send the patch again.
    return { revision, warnings: [`the state was written, but its revision was not: ${reasonOf(error)}`] };
  }
}

/**
 * @param {Store} store
 * @param {JsonObject} members
 */
export const updateMeta = (store, members) =>
  withStore(store, () => writeRecord(metaFile(store), { ...readMeta(store), ...members }));
