import fs from "node:fs";
import nodePath from "node:path";
import { lstat } from "../folder/read.js";
import { readBinding } from "./resolve.js";

/**
 * A session that was bound in the main checkout keeps that one's state folder when it moves to a git worktree.
 * cmd/skillstate/internal/caller has the same rule.
 * @param {Project} project
 * @param {string | undefined} session
 * @param {(main: Project) => string | undefined} [earlier] gives the session that a new one continues
 * @returns {Project}
 */
export function projectFor(project, session, earlier) {
  const link = `${project.root}/.git`;
  if (!session || !lstat(link)?.isFile()) return project;
  const checkout = /^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(fs.readFileSync(link, "utf8"))?.[1];
  if (!checkout) return project;
  const root = nodePath.resolve(project.root, checkout);
  const main = { root, dir: nodePath.join(root, ".skillstate"), ownSpec: project.ownSpec };
  // `returnTo` outlasts the task, so that finishing it does not move the session.
  const wasBound = (/** @type {Project} */ at, /** @type {string | undefined} */ id) => readBinding(at, id).returnTo;
  return !wasBound(project, session) && (wasBound(main, session) || wasBound(main, earlier?.(main))) ? main : project;
}
