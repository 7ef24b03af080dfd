import fs from "node:fs";
import nodePath from "node:path";
import { homeDir } from "../lib/files.js";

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
 * Finds the project.
 * @param {string} start
 * @param {(root: string) => Spec | undefined} ownSpec gives the project's own
 * @returns {Project | undefined} nothing, if it has no spec
 */
export function openProject(start, ownSpec) {
  const found = locate(start);
  const spec = ownSpec(found.root);
  return spec && { ...found, ownSpec: spec };
}

/** @type {(file: string) => Spec} */
export function readCompiledSpec(file) {
  if (!fs.statSync(file).isFile()) throw new Error(`${file} is not a file`);
  const { $comment: _, ...spec } = JSON.parse(fs.readFileSync(file, "utf8").trim());
  return spec;
}

/**
 * The project that a script serves. A script of a machine's install has no spec, and takes the project's.
 * @param {{adapter: ProjectSearch, spec: Spec | null}} script
 * @param {string} [cwd] the directory that the host names
 * @returns {Project | undefined} nothing, for such a script outside an initialised project
 */
export const projectOf = ({ adapter, spec }, cwd) =>
  openProject(adapter.projectDir?.() || cwd || process.cwd(), (root) => spec ?? specUnder(root, adapter.specFolders));

/** @type {(root: string, folders?: string[]) => Spec | undefined} */
function specUnder(root, folders = []) {
  for (const folder of folders) {
    try {
      return readCompiledSpec(`${root}/${folder}/skillstate/spec.json`);
    } catch {} // No host that reads this folder is wired.
  }
  return undefined;
}
