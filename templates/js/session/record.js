import { fileIn, namesIn } from "../folder/read.js";
import { loadRecord, openForChange, peekRecord, RECORD_VERSION } from "../folder/records.js";
import { ifWritable, transact } from "../folder/transaction.js";
import { removeFile } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { isObject } from "../lib/json.js";
import { changeIndex, readIndex } from "../task/index.js";

const DAY_MS = 24 * 3_600_000;

export const SWEPT_AFTER_MS = 30 * DAY_MS;

/** @param {Actor} actor */
export const sessionFile = ({ session, agent }) =>
  `sessions/${cleanName(session) || "unnamed"}${agent ? `.${cleanName(agent)}` : ""}.json`;

/** @param {JsonObject} record */
const isWholeSession = ({ tasks, seen }) => Array.isArray(tasks) && tasks.every(isObject) && isObject(seen);

/** @type {(project: Project, actor: Actor) => Session} */
export const readSession = ({ store }, actor) =>
  loadRecord(
    store,
    sessionFile(actor),
    isWholeSession,
    'repair it or delete it, and until then give "task" in each call',
  ) ?? { version: RECORD_VERSION, tasks: [], seen: {} };

/**
 * Changes a session's record under the store's lock, together with whatever else the change writes.
 * @template T
 * @param {Project} project
 * @param {Actor} actor
 * @param {(session: Session) => T} change
 */
export const changeSession = (project, actor, change) =>
  transact(project.store, () => {
    const session = openForChange(project.store, sessionFile(actor), readSession(project, actor));
    if (!session.createdAt) sweepIdle(project);
    session.createdAt ??= Date.now();
    return change(session);
  });

/**
 * As changeSession, for a note whose loss only costs a repeated injection. Without a writable store it is not kept.
 * @type {typeof changeSession}
 */
export function noteSession(project, actor, change) {
  const saved = ifWritable(() => changeSession(project, actor, change));
  return saved ? saved.result : change(readSession(project, actor));
}

/**
 * Once a day, deletes what nobody has written for 30 days. A session with a task or a bounding may be resumed at any
 * time, and must then neither write another task nor be cut without its user's messages.
 * @param {Project} project
 */
function sweepIdle(project) {
  const { store } = project;
  if (Date.now() - (readIndex(project).sweptAt ?? 0) < DAY_MS) return;
  changeIndex(project, { sweptAt: Date.now() });
  for (const dir of ["sessions/", "tallies/", "processes/"]) {
    for (const name of namesIn(store, dir).filter((file) => /^[\w.-]+\.json$/.test(file))) {
      if (Date.now() - (fileIn(store, dir + name)?.mtimeMs ?? Infinity) < SWEPT_AFTER_MS) continue;
      const record = dir === "sessions/" ? peekRecord(store, dir + name) : { tasks: [] };
      if (record?.tasks?.length === 0 && !record.bounding && !record.bounded) removeFile(store, dir + name);
    }
  }
}
