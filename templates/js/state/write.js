import { withLock } from "../folder/lock.js";
import { hasDir } from "../folder/read.js";
import { writeRecord, writeText } from "../folder/write.js";
import { equal, pathText, reasonOf } from "../json.js";
import { replaceInexact } from "../numbers.js";
import { shorten } from "../text.js";
import { changesOf, judgePatch, unwrapPatch } from "./judge.js";
import { currentState, homeOfState, metaName, readMeta, readStateText, stateName } from "./read.js";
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
  if (!hasDir(store.project, store.prefix)) {
    const verdict = judgePatch(spec, spec.initialState, patch);
    if (!verdict.ok) return verdict; // A refused patch must not create the state folder.
  }
  return withStore(store, (lock) => {
    const before = currentState(store);
    const verdict = judgePatch(spec, before, patch);
    const meta = readMeta(store);
    /** @param {string} name */
    const next = (name) => (Number(meta[name]) || 0) + 1;
    if (!verdict.ok) {
      writeRecord(store.project, metaName(store), { ...meta, patchesRefused: next("patchesRefused") }, lock);
      return verdict;
    }
    const counts = { step: next("step"), patchesAccepted: next("patchesAccepted") };
    const { revision, warnings } = commit(store, before, { ...origin, patch, state: verdict.state }, lock, counts);
    return { ...verdict, revision, step: counts.step, warnings: [...verdict.warnings, ...warnings] };
  });
}

/**
 * Holds a state's lock. A linked state may be shared with another project, so it is locked where it lies too.
 * @template T
 * @param {Store} store
 * @param {(lock: StoreLock) => T} action
 */
export function withStore(store, action) {
  const { folder, name } = homeOfState(store);
  return withLock(store.project, stateName(store), (lock) => {
    /** @type {(own: Lock) => T} */
    const run = (own) => action({ ...lock, writeState: (text) => writeText(folder, name, text, own, true) });
    if (folder === store.project) return run(lock);
    return withLock(folder, name, ({ file, confirm }) =>
      run({
        file,
        confirm() {
          lock.confirm();
          confirm();
        },
      }),
    );
  });
}

/**
 * Writes a state and records it.
 * @param {Store} store
 * @param {JsonObject | undefined} before nothing, when the file could not be read
 * @param {Omit<Revision, "revision" | "time" | "changes">} entry
 * @param {StoreLock} lock
 * @param {JsonObject} counts members for the meta file
 */
export function commit(store, before, { state, ...entry }, lock, counts = {}) {
  if (before) refuseToQuoteNumbers(store, state, entry.patch);
  let revision = (revisionNumbers(store)[0] ?? -1) + 1;
  const last = readRevision(store, revision - 1)?.state;
  if (before && !equal(before, last)) {
    // The first state, an edit by hand, or the work of a writer that died before recording it.
    const surface = revision === 0 ? "initial" : "external";
    addRevision(store, revision++, { surface, changes: changesOf(last ?? {}, before), state: before }, lock);
  }
  lock.writeState(`${JSON.stringify({ version: 1, state }, null, 2)}\n`);
  try {
    addRevision(store, revision, { ...entry, changes: changesOf(before ?? last ?? {}, state), state }, lock);
    const now = new Date().toISOString();
    const meta = { startedAt: now, ...readMeta(store), ...counts, status: "running", lastActivityAt: now };
    writeRecord(store.project, metaName(store), { ...meta, finishedAt: undefined, result: undefined }, lock);
    return { revision, warnings: [] };
  } catch (error) {
    // Reporting a failure now would make the caller send the patch again.
    const reason = reasonOf(error).replace(/;[^;]*\(nothing was changed\)$/, "");
    return { revision, warnings: [`the state was written, but its revision was not: ${reason}`] };
  }
}

/**
 * A number that readState turned into a string is not saved as one, unless the patch asks for that.
 * @param {Store} store
 * @param {JsonObject} state
 * @param {unknown} patch
 */
function refuseToQuoteNumbers(store, state, patch) {
  replaceInexact(readStateText(store), (digits) => {
    const path = !pathToText(patch, digits) && pathToText(state, digits);
    if (!path) return digits;
    throw new Error(
      `${store.file}: ${shorten(pathText(path))} is ${shorten(digits)}, which a number cannot keep exactly; make it a string or remove it, by a patch or in the file (nothing was changed)`,
    );
  });
}

/** @type {(value: any, text: string) => Path | undefined} */
function pathToText(value, text) {
  if (typeof value !== "object" || value === null) return value === text ? [] : undefined;
  for (const [step, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const rest = pathToText(item, text);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/**
 * @param {Store} store
 * @param {JsonObject} members
 */
export const updateMeta = (store, members) =>
  withStore(store, (lock) => writeRecord(store.project, metaName(store), { ...readMeta(store), ...members }, lock));
