import fs from "node:fs";
import nodePath from "node:path";

/** @param {string} file */
const gitText = (file) =>
  fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8").trim() : "";

/**
 * Finds the checkout that a folder is in. Starting git would cost a hook more than all its work.
 * @param {string} start
 * @param {string} home a repository of dotfiles there is no project's
 * @returns {Checkout | undefined}
 */
export function findCheckout(start, home) {
  for (let top = start; top !== home; top = nodePath.dirname(top)) {
    const entry = nodePath.join(top, ".git");
    const text = gitText(entry);
    const gitDir = text.startsWith("gitdir: ") ? nodePath.resolve(top, text.slice(8)) : entry;
    if (fs.existsSync(`${gitDir}/HEAD`))
      return { top, gitDir, commonDir: nodePath.resolve(gitDir, gitText(`${gitDir}/commondir`)) };
    if (gitDir !== entry)
      throw new Error(
        `${entry} names the git directory ${gitDir}, which is not there, and the tasks are kept in it; make it reachable, or make .skillstate a link to an empty folder to keep other tasks there`,
      );
    if (top === nodePath.dirname(top)) break;
  }
  return undefined;
}

/**
 * Tells a linked worktree from the others, and from an earlier one that had its name. Git writes commondir only once.
 * @param {Checkout} checkout
 */
export const worktreeKey = ({ gitDir, commonDir }) =>
  gitDir === commonDir
    ? ""
    : `@${nodePath.basename(gitDir).replace(/[^\w-]+/g, "-")}-${fs.statSync(`${gitDir}/commondir`, { bigint: true }).mtimeMs}`;

/**
 * @param {Checkout | undefined} checkout
 * @returns {string | undefined} nothing on a detached HEAD, or where the refs are in a reftable
 */
export const branchOf = (checkout) =>
  checkout && /^ref: refs\/heads\/([^.].*)/.exec(gitText(`${checkout.gitDir}/HEAD`))?.[1];

/** @param {Checkout | undefined} checkout */
export function commitOf(checkout) {
  if (!checkout) return undefined;
  const branch = branchOf(checkout);
  const ref = `refs/heads/${branch}`;
  const line =
    gitText(branch ? `${checkout.commonDir}/${ref}` : `${checkout.gitDir}/HEAD`) ||
    gitText(`${checkout.commonDir}/packed-refs`)
      .split("\n")
      .find((entry) => entry.endsWith(` ${ref}`));
  return /^[0-9a-f]{40,64}\b/.exec(line ?? "")?.[0];
}
