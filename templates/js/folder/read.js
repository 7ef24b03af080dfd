import fs from "node:fs";
import nodePath from "node:path";
import { codeOf, readText } from "../lib/files.js";
import { isObject } from "../lib/json.js";

/** What this release and the earlier ones put in a state folder. */
const TOP_NAMES =
  /^(?:\.gitignore|\.prettierrc|agents|backups|bindings|checkpoints|global|history|migrating|packed|processes|revisions|runs|sessions|store|tasks|(?:skillstate|tasks?|domain|bounded|claims|usage|install-manifest|\.session-meta|\.diff-baseline)\.json)(?:\..+)?$/;

/** @param {string} path */
export const lstat = (path) => fs.lstatSync(path, { throwIfNoEntry: false });

/** @type {(path: string, why: string) => Error} */
const linkError = (path, why) => new Error(`${path} is a link ${why}; delete the link (nothing was changed)`);

/**
 * Any JSON object opens as a state of the oldest form, so a link must lead to one with its envelope.
 * @param {string} file
 */
export function isStateFile(file) {
  try {
    const saved = fs.statSync(file).isFile() && JSON.parse(readText(file));
    return isObject(saved.state) && Object.keys(saved).every((key) => key === "state" || key === "version");
  } catch {
    return false;
  }
}

/**
 * A folder with a state, or with nothing but our names and, unless it is empty, a file that only we would have put there.
 * @param {string} dir
 */
function isStateFolder(dir) {
  if (!fs.existsSync(dir) || !fs.statSync(dir).isDirectory()) return false;
  const names = fs.readdirSync(dir).filter((name) => name !== ".DS_Store");
  const begun =
    names.length === 0 ||
    names.some((name) => /^(?:skillstate\.json|install-manifest\.json|\.gitignore\.tmp\.)/.test(name)) ||
    readOwnText({ dir, checked: true }, ".gitignore") === "*\n";
  return (begun && names.every((name) => TOP_NAMES.test(name))) || isStateFile(nodePath.join(dir, "skillstate.json"));
}

/**
 * The one way into a state folder or a store. A clone can hold any link, so no folder on the way may be one, except the state
 * folder itself where it leads to another. The functions that take the path treat a link at its end as no file.
 * @param {Folder} folder
 * @param {string} name relative to it, with forward slashes; a folder's ends in one
 */
export function pathIn(folder, name) {
  if (!folder.checked && folder.within) pathIn(folder.within, "store/");
  else if (!folder.checked && lstat(folder.dir)?.isSymbolicLink() && !isStateFolder(folder.dir))
    throw linkError(folder.dir, "to something that is not a state folder");
  folder.checked = true;
  /** @type {string} */
  let path = folder.dir;
  const steps = name.split("/");
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i];
    if (step === "..") throw new Error(`${name} is not inside the state folder`);
    if (step) path += nodePath.sep + step;
    if (i < steps.length - 1 && lstat(path)?.isSymbolicLink())
      throw linkError(path, "where a folder of skillstate's belongs");
  }
  return path;
}

/**
 * @param {Folder} folder
 * @param {string} name
 * @returns {fs.Stats | undefined} nothing, unless it is a plain file
 */
export function fileIn(folder, name) {
  const stat = lstat(pathIn(folder, name));
  return stat?.isFile() ? stat : undefined;
}

/** @type {(folder: Folder, dir: string) => boolean} */
export const hasDir = (folder, dir) => fs.existsSync(pathIn(folder, dir));

/** @type {(folder: Folder, dir: string) => string[]} */
export function namesIn(folder, dir) {
  const path = pathIn(folder, dir);
  try {
    return fs.existsSync(path) ? fs.readdirSync(path) : [];
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    return []; // A writer has just removed it.
  }
}

/** @type {(folder: Folder, name: string) => Buffer | undefined} */
export function readBytes(folder, name) {
  const path = pathIn(folder, name);
  return lstat(path)?.isFile() ? fs.readFileSync(path) : undefined;
}

/**
 * Reads text that needs no check of its encoding. Node does that much faster than readBytes.
 * @type {(folder: Folder, name: string) => string}
 */
export function readOwnText(folder, name) {
  const path = pathIn(folder, name);
  return lstat(path)?.isFile() ? fs.readFileSync(path, "utf8") : "";
}

/**
 * Reads a file that only keeps books: one that is missing or damaged counts as absent.
 * @param {Folder} folder
 * @param {string} name
 * @returns {any}
 */
export function readRecord(folder, name) {
  try {
    const text = readOwnText(folder, name);
    const value = text && JSON.parse(text.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
