import fs from "node:fs";
import nodePath from "node:path";
import { readText } from "./files.js";
import { readRecord } from "./folder/read.js";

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
  const found = locate(fixed || (typeof cwd === "string" && cwd) || process.cwd());
  const spec = glue.spec ?? compiledSpec(found.root, ".agents") ?? compiledSpec(found.root, ".claude");
  return spec && { ...found, spec: readRecord(found, "domain.json") ?? spec };
}

/** @type {(root: string, folder: string) => Spec | undefined} */
function compiledSpec(root, folder) {
  const file = nodePath.join(root, folder, "skills", "skillstate", "spec.json");
  try {
    return fs.statSync(file).isFile() ? JSON.parse(readText(file)) : undefined;
  } catch {
    return undefined;
  }
}
