import fs from "node:fs";
import nodePath from "node:path";
import { cleanName, namesIn, readRecord, writeAtomic } from "../files.js";
import { isObject } from "../json.js";
import { currentState, readState } from "./read.js";
import { readRevision, revisionsSince } from "./revisions.js";
import { commit, withStore } from "./write.js";

/** @type {(store: Store, name?: string) => string} */
const checkpointPath = (store, name = "") => nodePath.join(store.dir, "checkpoints", name);

/**
 * @param {Store} store
 * @returns {{checkpointId: string, seq: number, label: string}[]} oldest first
 */
function checkpointsOf(store) {
  const matches = namesIn(checkpointPath(store)).map((name) => /^((\d+)-(.*))\.json$/.exec(name));
  const list = matches.flatMap((match) =>
    match ? [{ checkpointId: match[1], seq: Number(match[2]), label: match[3] }] : [],
  );
  return list.sort((a, b) => a.seq - b.seq);
}

/** @type {(store: Store, id: string) => JsonObject | undefined} */
const readCheckpoint = (store, id) => readRecord(checkpointPath(store, `${id}.json`));

/** @param {Store} store */
export const listCheckpoints = (store) =>
  checkpointsOf(store).map((entry) => ({ ...entry, createdAt: readCheckpoint(store, entry.checkpointId)?.createdAt }));

/**
 * Saves the state under a label, for good. The caller holds the lock.
 * @param {Store} store
 * @param {unknown} name
 * @param {() => void} confirm
 */
export function addCheckpoint(store, name, confirm) {
  const label = cleanName(name) || "checkpoint";
  const seq = (checkpointsOf(store).at(-1)?.seq ?? 0) + 1;
  const entry = { checkpointId: `${seq}-${label}`, seq, label };
  const record = { ...entry, createdAt: new Date().toISOString(), state: currentState(store) };
  writeAtomic(checkpointPath(store, `${entry.checkpointId}.json`), `${JSON.stringify(record, null, 2)}\n`, confirm);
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
  if (!fs.existsSync(store.dir)) throw new Error("there is no state to roll back");
  return withStore(store, (confirm) => {
    let before;
    try {
      before = readState(store);
    } catch {}
    const [last] = before || target ? [] : revisionsSince(store, -1);
    const { id, state } = findSaved(store, target || String(last?.revision ?? ""));
    if (!before && fs.existsSync(store.file)) {
      fs.copyFileSync(store.file, `${store.file}.unreadable.${new Date().toISOString().replace(/[:.]/g, "-")}`);
    }
    const { revision } = commit(store, before, { ...origin, note: `restored ${id}`, state }, confirm);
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
    const known = all.map((entry) => entry.checkpointId).join(", ") || "none";
    throw new Error(`no revision or checkpoint ${JSON.stringify(target)}; checkpoints: ${known}`);
  }
  const state = readCheckpoint(store, found.checkpointId)?.state;
  if (!isObject(state)) throw new Error(`checkpoint ${found.checkpointId} cannot be read; choose another`);
  return { id: found.checkpointId, state };
}
