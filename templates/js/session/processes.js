// A host does not say which session a clear ended, so each of its processes has a note of its latest.

import { fileIn } from "../folder/read.js";
import { peekRecord, putRecord, unlessDamaged } from "../folder/records.js";
import { transact } from "../folder/transaction.js";
import { continueSession } from "./continue.js";
import { readSession, sessionFile } from "./record.js";

const IDLE_MS = 3_600_000;

/** @type {(project: Project, pid: number) => HostProcess} */
export const readProcess = ({ store }, pid) => peekRecord(store, `processes/${pid}.json`) ?? {};

/** @type {(project: Project, pid: number, members: HostProcess) => void} */
export const changeProcess = (project, pid, members) =>
  transact(project.store, () =>
    putRecord(project.store, `processes/${pid}.json`, { ...readProcess(project, pid), ...members }),
  );

/**
 * Notes that a host's process has turned to another session. One process may serve several terminals, so a clear is
 * followed only if all the sessions that it may have ended are on one task.
 * @type {(project: Project, pid: number, session: string, event: {isClear: boolean, isAlone?: boolean}) => void}
 */
export const turnProcessTo = (project, pid, session, { isClear, isAlone }) =>
  transact(project.store, () => {
    const { session: earlier, others = [] } = readProcess(project, pid);
    if (earlier === session) return;
    const isActive = (/** @type {string} */ id) =>
      Date.now() - (fileIn(project.store, sessionFile({ session: id }))?.mtimeMs ?? 0) < IDLE_MS;
    const taskOf = (/** @type {string} */ id) =>
      unlessDamaged(() => readSession(project, { session: id }).tasks.findLast(({ how }) => how !== "wrote")?.id ?? "");
    const open = others.filter((id) => id !== session && isActive(id));
    const task = earlier && taskOf(earlier);
    if (isClear && earlier && task !== undefined && open.every((id) => taskOf(id) === task))
      continueSession(project, session, earlier, "clear");
    const hasEnded = !earlier || isAlone || (isClear && open.length === 0);
    changeProcess(project, pid, { session, others: hasEnded ? undefined : [...open, earlier] });
  });
