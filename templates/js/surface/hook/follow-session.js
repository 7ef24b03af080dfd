import { hasDir } from "../../folder/read.js";
import { inheritBinding, writeBinding } from "../../session/bindings.js";
import { readProcess } from "../../session/holds.js";
import { readBinding } from "../../session/resolve.js";
import { noteSessionOfProcess } from "./host-process.js";

/**
 * Follows a session that continues another under a new id, after a clear or a fork.
 * @param {Project} project
 * @param {HookEvent} event
 * @returns {{server?: Process} | undefined} nothing, while it is not known which session a fork came from
 */
export function followSession(project, event) {
  const { session, hostPid, source } = event;
  // A session may end after its process has turned to the next.
  if (!session || event.endsSession) return {};
  const { server, session: earlier } = hostPid ? readProcess(project, hostPid) : {};
  if (hostPid && earlier !== session) noteSessionOfProcess(project, hostPid, session, event);
  if (source === "fork" ? hasDir(project, "bindings/") : readBinding(project, session).fork) {
    const parent = event.forkedFrom?.();
    if (parent === undefined) {
      writeBinding(project, session, { fork: true });
      return undefined;
    }
    inheritBinding(project, session, parent);
  }
  return { server };
}
