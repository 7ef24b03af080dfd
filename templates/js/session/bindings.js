import { fileIn } from "../folder/read.js";
import { writeRecord } from "../folder/write.js";
import { bindingFile, readBinding } from "./resolve.js";

/**
 * A binding is never swept: a session may be resumed at any time, and must not then write to another task.
 * @type {(project: Project, session: string, binding: Binding) => void}
 */
export const writeBinding = (project, session, binding) =>
  writeRecord(project, bindingFile(session), { ...binding, version: 1 });

/**
 * Gives a new session the task of the one that it continues.
 * @type {(project: Project, session: string, earlier: string | undefined) => void}
 */
export const inheritBinding = (project, session, earlier) =>
  writeBinding(project, session, readBinding(project, earlier));

/**
 * Gives a sub-agent's own session id its place, so that the command line in its shell finds its state.
 * @type {(project: Project, session: string, binding: Binding) => void}
 */
export function bindOnce(project, session, binding) {
  if (!fileIn(project, bindingFile(session))) writeBinding(project, session, binding);
}
