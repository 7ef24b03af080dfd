import fs from "node:fs";
import nodePath from "node:path";
import { lstat } from "../folder/read.js";
import { projectOf } from "../state/project.js";
import { migrate } from "./migrate.js";

/**
 * The project that a script serves, with whatever an earlier release has stored there brought into its store.
 * @type {typeof projectOf}
 */
export function enterProject(script, cwd) {
  const project = projectOf(script, cwd);
  if (project) migrate(project);
  return project;
}

/**
 * The project that a plugin lies in.
 * @type {(root: string, spec: Spec) => Project}
 */
export const projectAt = (root, spec) =>
  /** @type {Project} */ (enterProject({ adapter: { projectDir: () => root }, spec }));

/**
 * Tells the person of a link that a clone may have planted.
 * @param {Project} project
 */
export function linkNotice({ root, folder }) {
  const link = [folder.dir, nodePath.join(folder.dir, "skillstate.json")].find((path) => lstat(path)?.isSymbolicLink());
  const target = link && fs.existsSync(link) && fs.realpathSync.native(link);
  const leaves = target && !target.startsWith(root + nodePath.sep);
  return leaves ? `${link} is a link that leaves the project, to ${target}` : undefined;
}
