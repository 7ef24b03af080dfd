import fs from "node:fs";
import nodePath from "node:path";
import { readRecord } from "./files.js";

/** Loading node:os would cost every hook more than this is worth. */
export const homeDir = () => process.env.HOME || process.env.USERPROFILE || "/";

/** @param {string} dir */
const realDir = (dir) => (fs.existsSync(dir) ? fs.realpathSync.native(dir) : nodePath.resolve(dir));

/**
 * Goes up to the nearest .skillstate/ or skill-spec.json, stopping at a git root or below home.
 * @param {string} start
 * @returns {{root: string, dir: string}} the start itself, when there is no project
 */
function locate(start) {
  const home = realDir(homeDir());
  const from = realDir(start);
  if (from === home) return { root: home, dir: nodePath.join(home, ".skillstate", "global") };
  for (let root = from; root !== home; root = nodePath.dirname(root)) {
    /** @param {string} name */
    const has = (name) => fs.existsSync(nodePath.join(root, name));
    if (has(".skillstate") || has("skill-spec.json")) return { root, dir: nodePath.join(root, ".skillstate") };
    if (has(".git") || root === nodePath.dirname(root)) break;
  }
  return { root: from, dir: nodePath.join(from, ".skillstate") };
}

/**
 * Finds the project, and the spec in force there.
 * @param {Glue} glue
 * @param {unknown} [cwd] the directory that the host names
 * @returns {Project | undefined} nothing, for a machine-level script outside an initialised project
 */
export function findProject(glue, cwd) {
  // Claude Code's cwd follows the model's cd, even out of the project.
  const fixed = glue.host === "claude" && process.env.CLAUDE_PROJECT_DIR;
  const { root, dir } = locate(fixed || (typeof cwd === "string" && cwd) || process.cwd());
  /** @param {string} folder */
  const beside = (folder) => readRecord(nodePath.join(root, folder, "skills", "skillstate", "spec.json"));
  const spec = glue.spec ?? beside(".agents") ?? beside(".claude");
  return spec && { root, dir, spec: readRecord(nodePath.join(dir, "domain.json")) ?? spec };
}

/**
 * Makes the state folder, which keeps itself out of git.
 * @param {Project} project
 */
export function makeStateDir(project) {
  const ignore = nodePath.join(project.dir, ".gitignore");
  if (fs.existsSync(ignore)) return;
  fs.mkdirSync(project.dir, { recursive: true });
  fs.writeFileSync(ignore, "*\n");
}
