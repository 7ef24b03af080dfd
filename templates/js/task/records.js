import { withLock } from "../folder/lock.js";
import { writeRecord } from "../folder/write.js";
import { shorten } from "../lib/text.js";
import { MAIN, openTasks, readTask, taskFile } from "./open.js";

const INDEXED_TASKS = 50;

/** @type {(task: Task, record: TaskRecord, lock?: Lock) => void} */
export const writeTask = (task, record, lock) => writeRecord(task, taskFile(task), { ...record, version: 1 }, lock);

/**
 * Changes a task's record, and its place among the open ones.
 * @param {Task} task
 * @param {TaskRecord} record
 * @param {Lock} [lock]
 */
export function recordTask(task, record, lock) {
  writeTask(task, record, lock);
  if (task.name === MAIN) return;
  withLock(task, "tasks.json", (own) => {
    const others = openTasks(task).filter((entry) => entry.name !== task.name);
    const entry = { name: task.name, about: shorten(String(record.objective ?? "").replace(/\s+/g, " "), 100) };
    const open = record.status === "open" ? [entry, ...others].slice(0, INDEXED_TASKS) : others;
    writeRecord(task, "tasks.json", { version: 1, open }, own);
  });
}

/** @type {(task: Task, objective?: string) => TaskRecord} */
export const newRecord = (task, objective = "") => ({
  skill: (task.skill ?? task.ownSpec).id,
  objective,
  status: "open",
  createdAt: new Date().toISOString(),
});

/** @type {(record: TaskRecord, meta: JsonObject) => JsonObject[]} */
export const withEnding = ({ earlierResults = [] }, { status, result, finishedAt }) => [
  ...earlierResults,
  { status, result, finishedAt },
];

/**
 * Opens a finished task again, and keeps how it ended.
 * @param {Task} task
 * @param {JsonObject} meta
 * @param {Lock} lock
 */
export function reopenTask(task, meta, lock) {
  const record = readTask(task);
  const earlierResults = withEnding(record, meta);
  const ending = { result: undefined, finishedAt: undefined, keptAs: undefined };
  recordTask(task, { ...newRecord(task), ...record, ...ending, status: "open", earlierResults }, lock);
}
