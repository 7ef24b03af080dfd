import { isAlive, thisProcess } from "../../folder/lock.js";
import { namesIn } from "../../folder/read.js";
import { continueSession } from "../../session/continue.js";
import { changeProcess, readProcess } from "../../session/processes.js";
import { readSession } from "../../session/record.js";

const SUCCESSOR_WAIT_MS = 2000;

/**
 * Says that this terminal has cleared a session.
 * @param {Project} project
 * @param {string} session
 * @returns {(next?: string) => void} has the session that follows, if one does, continue it
 */
export function clearSession(project, session) {
  const { tasks, bounded } = readSession(project, { session });
  if (!bounded && tasks.every(({ how }) => how === "wrote")) return () => {};
  changeProcess(project, process.pid, { clearing: thisProcess() });
  return (next) => {
    if (next) continueSession(project, next, session, "clear");
    changeProcess(project, process.pid, { clearing: undefined });
  };
}

/**
 * A new session may reach the server before its terminal has said that it follows a clear.
 * @type {(project: Project) => Promise<void>}
 */
export async function awaitClear(project) {
  const isClearing = (/** @type {number} */ pid) => isAlive(readProcess(project, pid).clearing);
  const pids = namesIn(project.store, "processes/").map(Number.parseFloat).filter(isClearing);
  for (const end = Date.now() + SUCCESSOR_WAIT_MS; pids.some(isClearing) && Date.now() < end; )
    await new Promise((resume) => setTimeout(resume, 20));
}
