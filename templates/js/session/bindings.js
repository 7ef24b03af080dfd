import { withLock } from "../folder/lock.js";
import { fileIn, hasDir } from "../folder/read.js";
import { pathToWrite, removeFile, writeRecord } from "../folder/write.js";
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

export const CLAIMS = "claims.json";

/**
 * A machine's install from release a9b3781 knows only `main`. It acts on an event after saving its claim in this file,
 * and a folder in the file's place stops it.
 * @param {Project} project
 */
export function shutOutEarlierHooks(project) {
  if (!fileIn(project, CLAIMS) && hasDir(project, `${CLAIMS}/`)) return;
  withLock(project, CLAIMS, () => {
    if (fileIn(project, CLAIMS)) removeFile(project, CLAIMS);
    pathToWrite(project, `${CLAIMS}/${CLAIMS}`);
  });
}
