import { hasDir, namesIn, readRecord } from "../folder/read.js";
import { writeText } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { isObject } from "../lib/json.js";
import { firstFew, shorten } from "../lib/text.js";
import { currentState, readState, readStateBytes, stateName } from "../state/read.js";
import { readRevision, revisionsSince } from "../state/revisions.js";
import { commit, withStore } from "../state/write.js";
import { reopenTask } from "./records.js";

const CHECKPOINTS_LISTED = 20;

/** @type {(store: Store, name?: string) => string} */
const checkpointPath = (store, name = "") => `${store.prefix}checkpoints/${name}`;

/**
 * @param {Store} store
 * @returns {{checkpointId: string, seq: number, label: string}[]} oldest first
 */
function checkpointsOf(store) {
  const matches = namesIn(store.task, checkpointPath(store)).map((name) => /^((\d+)-(.*))\.json$/.exec(name));
  const list = matches.flatMap((match) =>
    match ? [{ checkpointId: match[1], seq: Number(match[2]), label: match[3] }] : [],
  );
  return list.sort((a, b) => a.seq - b.seq);
}

/** @type {(store: Store, id: string) => JsonObject | undefined} */
const readCheckpoint = (store, id) => readRecord(store.task, checkpointPath(store, `${id}.json`));

/** @param {Store} store */
export const latestCheckpoints = (store) =>
  checkpointsOf(store)
    .slice(-CHECKPOINTS_LISTED)
    .map((entry) => ({ ...entry, createdAt: readCheckpoint(store, entry.checkpointId)?.createdAt }));

/**
 * Saves the state under a label, for good.
 * @param {Store} store
 * @param {unknown} name
 * @param {Lock} lock
 */
export function addCheckpoint(store, name, lock) {
  const label = cleanName(name) || "checkpoint";
  const seq = (checkpointsOf(store).at(-1)?.seq ?? 0) + 1;
  const entry = { checkpointId: `${seq}-${label}`, seq, label };
  const record = { ...entry, createdAt: new Date().toISOString(), state: currentState(store) };
  writeText(
    store.task,
    checkpointPath(store, `${entry.checkpointId}.json`),
    `${JSON.stringify(record, null, 2)}\n`,
    lock,
    true,
  );
  return entry;
}

/**
 * Restores a revision, a checkpoint or a label, as a new revision. Without a target it takes the
 * newest checkpoint, or the last revision if the state cannot be read.
 * @param {Store} store
 * @param {string} target
 * @param {Origin} origin
 */
export function rollBack(store, target, origin) {
  if (!hasDir(store.task, store.prefix)) throw new Error("there is no state to roll back");
  return withStore(store, (lock) => {
    let before;
    try {
      before = readState(store);
    } catch {}
    const [last] = before || target ? [] : revisionsSince(store, -1);
    const { id, state } = findSaved(store, target || String(last?.revision ?? ""));
    const damaged = !before && readStateBytes(store);
    const time = new Date().toISOString().replace(/[:.]/g, "-");
    if (damaged) writeText(store.task, `${stateName(store)}.unreadable.${time}`, damaged, lock, true);
    const { revision } = commit(store, before, { ...origin, note: `restored ${id}`, state }, lock, {
      reopen: reopenTask,
    });
    return { checkpointId: id, revision, state };
  });
}

/**
 * @param {Store} store
 * @param {string} target
 */
function findSaved(store, target) {
  const revision = /^\d+$/.test(target) && readRevision(store, Number(target));
  if (revision) return { id: target, state: revision.state };
  const all = checkpointsOf(store);
  const found =
    all.find((entry) => entry.checkpointId === target) ??
    all.findLast((entry) => !target || entry.label === cleanName(target));
  if (!found) {
    const known = firstFew(all.map((entry) => entry.checkpointId).reverse()).join(", ") || "none";
    throw new Error(`no revision or checkpoint ${shorten(JSON.stringify(target))}; checkpoints: ${known}`);
  }
  const state = readCheckpoint(store, found.checkpointId)?.state;
  if (!isObject(state)) throw new Error(`checkpoint ${found.checkpointId} cannot be read; choose another`);
  return { id: found.checkpointId, state };
}
