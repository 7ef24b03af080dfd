import { isAlive, thisProcess } from "../../folder/lock.js";
import { fileIn, namesIn } from "../../folder/read.js";
import { bindOnce } from "../../session/bindings.js";
import { isBounded } from "../../session/bounding.js";
import { changeProcess, readProcess } from "../../session/holds.js";
import { noteSession, sessionFile } from "../../session/record.js";
import { bindingFile, readBinding } from "../../session/resolve.js";
import { projectFor } from "../../session/worktree.js";
import { hasState, openStore } from "../../state/read.js";
import { MAIN, openTask } from "../../task/open.js";
import { followClear } from "./follow-session.js";

const SUCCESSOR_WAIT_MS = 2000;

/** @type {(project: Project, session: string) => boolean} */
const hasBegun = (project, session) =>
  [bindingFile(session), sessionFile(openStore(openTask(project, MAIN)), session)].some((file) =>
    fileIn(project, file),
  );

/** @type {(project: Project, session: string) => void} */
export function endHold(project, session) {
  if (hasState(project)) noteSession(openStore(openTask(project, MAIN)), session, { cleared: true });
}

/**
 * Ends the hold of a session that this terminal has cleared.
 * @param {Project} own
 * @param {string} session
 * @returns {(next?: string) => void} gives its task and its bounding to the session that follows, if one does
 */
export function clearSession(own, session) {
  const project = projectFor(own, session);
  endHold(project, session);
  const binding = readBinding(project, session);
  const task = openTask(project, binding.task ?? MAIN);
  if (!binding.task && (task.spec.bounded || !isBounded(task, session))) return () => {};
  changeProcess(own, process.pid, () => ({ clearing: thisProcess() }));
  return (next) => {
    if (next && binding.task && !hasBegun(own, next)) bindOnce(project, next, binding);
    if (next) followClear(task, session, next);
    changeProcess(own, process.pid, () => ({}));
  };
}

/**
 * A new session may reach the server before its terminal has said that it follows a clear.
 * @type {(project: Project, session: string) => Promise<void>}
 */
export async function awaitClear(project, session) {
  if (hasBegun(project, session)) return;
  const isClearing = (/** @type {number} */ pid) => isAlive(readProcess(project, pid).clearing);
  const pids = namesIn(project, "processes/").map(Number.parseFloat).filter(isClearing);
  for (const end = Date.now() + SUCCESSOR_WAIT_MS; pids.some(isClearing) && Date.now() < end; )
    await new Promise((resume) => setTimeout(resume, 20));
}
