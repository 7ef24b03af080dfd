import { begunBySubagent } from "../../session/invoke.js";
import { readSession } from "../../session/record.js";
import { resolveStore } from "../../session/resolve.js";
import { hasStateFile, openStore } from "../../state/read.js";
import { MAIN } from "../../task/open.js";

/**
 * The pack whose hooks serve a session: the one that it invoked last, else the one that its task is from. There is none
 * before an invocation, nor after it on a `main` that nobody has begun.
 * @param {Project} project
 * @param {{session?: string, agent?: unknown}} caller
 * @returns {string | undefined} its name
 */
export function servingPack(project, caller) {
  // The task is read first. A hook that runs beside this one notes its pack before it moves the session.
  const store = resolveStore(project, caller);
  const { task } = store;
  // A sub-agent has a record of its own.
  const { pack, invoked } = { ...readSession(openStore(task), caller.session), ...readSession(store, caller.session) };
  const isIdle = task.name === MAIN && !invoked && !hasStateFile(openStore(task)) && !begunBySubagent(project, caller);
  return isIdle ? undefined : (pack ?? task.skill?.compiled.skill.pack);
}
