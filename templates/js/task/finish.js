import { withLock } from "../folder/lock.js";
import { fileIn, hasDir, lstat, namesIn, pathIn, readBytes } from "../folder/read.js";
import { removeFile, writeRecord, writeText } from "../folder/write.js";
import { equal } from "../lib/json.js";
import {
  currentState,
  hasStateFile,
  isEnding,
  metaName,
  openStore,
  readMeta,
  readStateBytes,
  stateName,
} from "../state/read.js";
import { withStore } from "../state/write.js";
import { MAIN, openTask, readTask, taskExists, usageFile } from "./open.js";
import { newRecord, recordTask, withEnding, writeTask } from "./records.js";

/**
 * Marks a state as finished.
 * @param {Store} store
 * @param {{status: string, result?: string}} how
 * @param {Origin} [finisher] given for `done`, which ends its hold, and makes way for new work on `main`
 */
export function finishState(store, how, finisher) {
  const { task } = store;
  return withStore(store, (lock) => {
    const meta = readMeta(store);
    const ending = { status: how.status, finishedAt: new Date().toISOString(), result: how.result };
    const session = finisher?.session;
    const writers = session ? { ...meta.writers, [session]: undefined } : meta.writers;
    writeRecord(task, metaName(store), { ...meta, ...ending, writers, finishedBy: session }, lock);
    if (store.agent) return { ending };
    const old = readTask(task);
    const earlierResults = isEnding(meta.status) ? withEnding(old, meta) : old.earlierResults;
    const record = { ...newRecord(task), ...old, ...ending, earlierResults, keptAs: undefined };
    recordTask(task, record, lock);
    const keptAs = finisher && task.name === MAIN ? keepCopyOfTask(store) : undefined;
    if (keptAs) writeTask(task, { ...record, keptAs }, lock);
    return { ending, keptAs };
  });
}

/**
 * Whether the task is finished, and all of it is in a copy. An earlier release may have changed it since.
 * @type {(record: TaskRecord, meta: JsonObject) => boolean}
 */
export const hasKeptCopy = (record, meta) =>
  Boolean(record.keptAs) && isEnding(meta.status) && record.finishedAt === meta.finishedAt;

/** @type {(project: Project, stem: string) => Task} */
export function unusedTask(project, stem) {
  for (let number = 1; ; number++) {
    const name = `${stem.slice(0, 63 - String(number).length)}-${number}`;
    if (!hasDir(project, `tasks/${name}/`)) return openTask(project, name);
  }
}

/**
 * Copies a task to a new one, which takes its usage, before its state is replaced. The caller holds the state's lock.
 * @param {Store} store
 * @param {string} [objective] for work that an earlier release began, which has no record
 * @returns {string | undefined} the copy's name, unless there is nothing to keep
 */
export function keepCopyOfTask(store, objective) {
  const { task } = store;
  const record = { objective, ...readTask(task) };
  const meta = readMeta(store);
  if (hasKeptCopy(record, meta) && taskExists(openTask(task, record.keptAs))) return record.keptAs;
  const blank =
    equal(currentState(store), task.spec.initialState) && !record.objective && !meta.result && !record.earlierResults;
  if (!hasStateFile(store) || blank) return undefined;
  const copy = openStore(unusedTask(task, task.name));
  writeText(task, stateName(copy), readStateBytes(store) ?? "", undefined, true);
  for (const name of ["domain.json", "skill.json", "revisions", "checkpoints", "agents"])
    copyTree(task, task.prefix + name, copy.prefix + name);
  const ending = isEnding(meta.status)
    ? { status: meta.status, result: meta.result, finishedAt: meta.finishedAt }
    : { status: "replaced", finishedAt: new Date().toISOString() };
  writeRecord(task, metaName(copy), { ...meta, ...ending, writers: undefined });
  // Last, so that half a copy is no task.
  writeTask(copy.task, {
    ...newRecord(task),
    ...record,
    objective: record.objective ?? "",
    ...ending,
    keptAs: undefined,
  });
  giveUsage(task, copy.task);
  return copy.task.name;
}

/** @type {(from: Task, to: Task) => void} */
function giveUsage(from, to) {
  try {
    if (!fileIn(from, usageFile(from))) return;
    withLock(from, usageFile(from), () => {
      copyTree(from, usageFile(from), usageFile(to));
      removeFile(from, usageFile(from));
    });
  } catch {} // The copy is made, and figures are not worth a failed patch.
}

/** @type {(folder: Folder, from: string, to: string) => void} */
function copyTree(folder, from, to) {
  if (lstat(pathIn(folder, from))?.isDirectory()) {
    for (const name of namesIn(folder, `${from}/`)) copyTree(folder, `${from}/${name}`, `${to}/${name}`);
  } else if (from.endsWith(".json") && fileIn(folder, from)) {
    writeText(folder, to, readBytes(folder, from) ?? "");
  }
}
