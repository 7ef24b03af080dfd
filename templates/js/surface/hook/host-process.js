import { isAlive } from "../../folder/lock.js";
import { fileIn, hasDir } from "../../folder/read.js";
import { inheritBinding } from "../../session/bindings.js";
import { changeProcess, IDLE_MS, readProcess } from "../../session/holds.js";
import { noteSession, readSession, sessionFile } from "../../session/record.js";
import { readBinding } from "../../session/resolve.js";
import { openStore } from "../../state/read.js";
import { MAIN, openTask } from "../../task/open.js";

/**
 * Notes that a host's process has turned to another session. One process may serve several terminals, and a clear does
 * not name the session that it ends. So a binding follows only if all that it may have ended are on one task.
 * @type {(project: Project, pid: number, session: string, event: HookEvent) => void}
 */
export function noteSessionOfProcess(project, pid, session, { source, aloneInProcess }) {
  const { session: earlier, others = [] } = readProcess(project, pid);
  const store = openStore(openTask(project, MAIN));
  /** @param {string} id */
  const mayBeOpen = (id) =>
    Date.now() - (fileIn(project, sessionFile(store, id))?.mtimeMs ?? 0) < IDLE_MS ||
    isAlive(readSession(store, id).server);
  const open = others.filter((id) => id !== session && mayBeOpen(id));
  const agree = open.every((id) => readBinding(project, id).task === readBinding(project, earlier).task);
  if (source === "clear" && agree && hasDir(project, "bindings/")) inheritBinding(project, session, earlier);
  const ended = aloneInProcess || (source === "clear" && open.length === 0);
  if (earlier && ended) noteSession(store, earlier, { cleared: true });
  changeProcess(project, pid, (old) => ({
    ...old,
    session,
    others: earlier && !ended ? [...open, earlier] : undefined,
  }));
}

/**
 * The session that a new one continues, if that was in the main checkout and this one is in a worktree.
 * @type {(worktree: Project, event: HookEvent) => (main: Project) => string | undefined}
 */
export const predecessorOf = (worktree, event) => (main) => {
  if (event.source === "fork") return event.forkedFrom?.();
  const pid = event.source === "clear" && event.hostPid;
  return pid && !readProcess(worktree, pid).session ? readProcess(main, pid).session : undefined;
};
