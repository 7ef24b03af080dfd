import { readRecord } from "../folder/read.js";
import { cleanName } from "../lib/files.js";
import { hasStateFile, openStore } from "../state/read.js";
import { isTaskName, MAIN, openTask } from "../task/open.js";

/** @param {string} session */
export const bindingFile = (session) => `bindings/${cleanName(session)}.json`;

/** @type {(project: Project, session: string | undefined) => Binding} */
export const readBinding = (project, session) => (session && readRecord(project, bindingFile(session))) || {};

/**
 * The state that a call reaches, on every surface. golden/resolver.json holds Go to the same results.
 * @param {Project} project
 * @param {{session?: string, agent?: unknown}} caller
 * @param {{task?: unknown, agent?: unknown}} args
 * @returns {Store}
 */
export function resolveStore(project, caller, args = {}) {
  const own = readBinding(project, caller.session);
  const bound = (own.parent ? readBinding(project, own.parent) : own).task;
  const asked = args.task || (isTaskName(bound) && bound) || process.env.SKILLSTATE_TASK;
  const task = openTask(project, asked || MAIN);
  const meansNone = args.agent === "" || (args.agent === MAIN && !hasStateFile(openStore(task, MAIN)));
  const implied = cleanName(caller.agent || own.agent) || process.env.SKILLSTATE_AGENT_ID;
  const agent = (meansNone ? undefined : args.agent) ?? implied;
  return { ...openStore(task, agent), asked: Boolean(asked) };
}
