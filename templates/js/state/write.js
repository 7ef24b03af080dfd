import { withLock } from "../folder/lock.js";
import { hasDir } from "../folder/read.js";
import { writeRecord, writeText } from "../folder/write.js";
import { equal, pathText, reasonOf } from "../lib/json.js";
import { replaceInexact } from "../lib/numbers.js";
import { shorten } from "../lib/text.js";
import { changesOf, judgePatch } from "./judge.js";
import { currentState, homeOfState, isEnding, metaName, readMeta, readStateText, stateName } from "./read.js";
import { addRevision, lastRevision, readRevision } from "./revisions.js";

const KEPT_WRITERS = 20;

/**
 * The write path: lock, read, merge, validate, write atomically, record.
 * @param {Store} store
 * @param {unknown} patch
 * @param {Origin} origin
 * @param {WriteRules} rules
 * @returns {Outcome}
 */
export function applyPatch(store, patch, origin, rules) {
  const { spec } = store.task;
  if (!hasDir(store.task, store.prefix)) {
    const verdict = judgePatch(spec, spec.initialState, patch);
    if (!verdict.ok) return verdict; // A refused patch must not create the state folder.
  }
  return withStore(store, (lock) => {
    const before = currentState(store);
    const meta = readMeta(store);
    const anew = rules.beginsAnew(meta);
    const judged = judgePatch(spec, anew ? spec.initialState : before, patch);
    const verdict = (judged.ok && rules.review({ before, after: judged.state, meta, anew }, lock)) || judged;
    /** @param {string} name */
    const next = (name) => (Number(meta[name]) || 0) + 1;
    if (!verdict.ok) {
      writeRecord(store.task, metaName(store), { ...meta, patchesRefused: next("patchesRefused") }, lock);
      return verdict;
    }
    const counts = { step: anew ? 1 : next("step"), patchesAccepted: next("patchesAccepted") };
    const entry = { ...origin, patch: /** @type {JsonObject} */ (patch), state: verdict.state };
    const { revision, warnings } = commit(store, before, entry, lock, { reopen: rules.reopen, counts, anew });
    return { ...verdict, revision, warnings: [...verdict.warnings, ...warnings] };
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
  return withLock(store.task, stateName(store), (lock) => {
    /** @type {(own: Lock) => T} */
    const run = (own) => action({ ...lock, writeState: (text) => writeText(folder, name, text, own, true) });
    if (folder === store.task) return run(lock);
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
 * @param {{reopen: Reopen, counts?: JsonObject, anew?: boolean}} how `counts` are members for the meta file. With
 *   `anew` the state is of new work, which the old one's writers and ending do not belong to
 */
export function commit(store, before, { state, ...entry }, lock, { reopen, counts = {}, anew = false }) {
  if (before) refuseToQuoteNumbers(store, state, entry.patch);
  let revision = lastRevision(store) + 1;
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
    const old = readMeta(store);
    if (isEnding(old.status) && !store.agent && !anew) reopen(store.task, old, lock);
    const writers = withWriter(anew ? {} : old.writers, entry.session, { time: now, revision });
    const meta = { startedAt: now, ...old, ...counts, status: "running", lastActivityAt: now, writers };
    writeRecord(
      store.task,
      metaName(store),
      { ...meta, finishedAt: undefined, finishedBy: undefined, result: undefined },
      lock,
    );
    return { revision, warnings: [] };
  } catch (error) {
    // Reporting a failure now would make the caller send the patch again.
    const reason = reasonOf(error).replace(/;[^;]*\(nothing was changed\)$/, "");
    return { revision, warnings: [`the state was written, but its revision was not: ${reason}`] };
  }
}

/** @type {(writers: JsonObject | undefined, session: string | undefined, latest: JsonObject) => JsonObject | undefined} */
function withWriter(writers, session, latest) {
  if (!session) return writers;
  const others = Object.entries(writers ?? {}).filter(([other]) => other !== session);
  others.sort(([, a], [, b]) => b?.revision - a?.revision);
  return Object.fromEntries([[session, latest], ...others.slice(0, KEPT_WRITERS - 1)]);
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
  withStore(store, (lock) => writeRecord(store.task, metaName(store), { ...readMeta(store), ...members }, lock));
