import { isAlive, thisProcess, withLock } from "../folder/lock.js";
import { fileIn, readRecord } from "../folder/read.js";
import { sweepIdle, writeRecord } from "../folder/write.js";
import { readMeta } from "../state/read.js";
import { readSession, sessionFile } from "./record.js";

export const IDLE_MS = 3_600_000;

/**
 * The open sessions that have written a task's state. Unknown means not open.
 * @param {Store} store
 * @param {string} [except]
 * @param {JsonObject} meta
 */
export function holdersOf(store, except, meta = readMeta(store)) {
  const writers = store.agent ? {} : (meta.writers ?? {});
  return Object.keys(writers).filter((session) => {
    if (session === except) return false;
    const noted = fileIn(store.task, sessionFile(store, session))?.mtimeMs ?? 0;
    if (Date.now() - Math.max(noted, Date.parse(writers[session]?.time) || 0) > IDLE_MS) return false;
    const { server, cleared } = readSession(store, session);
    return !cleared && isAlive(server);
  });
}

/** @param {number} pid */
const processFile = (pid) => `processes/${pid}.json`;

/**
 * What is known of a host's process: our server in it, and its latest session. A hook knows the session and not the
 * server, and the server does not know the session until its first call.
 * @type {(project: Project, pid: number) => {server?: Process, session?: string, others?: string[], clearing?: Process, closed?: {session: string, time: number}}}
 */
export const readProcess = (project, pid) => readRecord(project, processFile(pid)) ?? {};

/**
 * A note that cannot be saved costs only a hold.
 * @type {(project: Project, pid: number, change: (old: ReturnType<typeof readProcess>) => JsonObject) => void}
 */
export function changeProcess(project, pid, change) {
  const file = processFile(pid);
  try {
    if (!fileIn(project, file)) sweepIdle(project, "processes/");
    withLock(project, file, (lock) =>
      writeRecord(project, file, { ...change(readProcess(project, pid)), version: 1 }, lock),
    );
  } catch {}
}

/**
 * Says that this process serves the host that started it. A record with a dead server is of an earlier host, unless
 * this one starts a server for each session.
 * @param {Project} project
 * @param {Host} host
 */
export function announceServer(project, host) {
  if (isAlive(readProcess(project, process.ppid).server)) return;
  changeProcess(project, process.ppid, (old) => ({
    ...((!old.server || host.serverPerSession) && old),
    server: thisProcess(),
  }));
}
