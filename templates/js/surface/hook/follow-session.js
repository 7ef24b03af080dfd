import { ifWritable } from "../../folder/transaction.js";
import { continueSession } from "../../session/continue.js";
import { beginTurn } from "../../session/move.js";
import { readProcess, turnProcessTo } from "../../session/processes.js";
import { noteSession, readSession } from "../../session/record.js";

/**
 * Follows a session that continues another under a new id, after a clear or a fork.
 * @param {Project} project
 * @param {HookEvent} event
 * @returns {boolean} whether its task is known, which a fork's is not until its parent is
 */
export function followSession(project, event) {
  const { session, hostPid, source } = event;
  // A session may end after its process has turned to the next.
  if (!session || event.endsSession) return true;
  const turn = { isClear: source === "clear", isAlone: event.aloneInProcess };
  if (hostPid && readProcess(project, hostPid).session !== session)
    ifWritable(() => turnProcessTo(project, hostPid, session, turn));
  if (source !== "fork" && !readSession(project, { session }).awaitsParent) return true;
  const parent = event.forkedFrom?.();
  if (parent !== undefined) {
    continueSession(project, session, parent, "fork");
    return true;
  }
  return noteSession(project, { session }, (record) => {
    record.awaitsParent = true;
    if (event.prompt) beginTurn(project, { session }, event.prompt);
    return record.tasks.length > 0;
  });
}
