import fs from "node:fs";
import nodePath from "node:path";
import { isObject } from "./json.js";

/** @param {any} error */
export const codeOf = (error) => error?.code;

/** @param {string | number} file */
export const readText = (file) => new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));

/**
 * Reads a file that only keeps books: one that is missing or damaged counts as absent.
 * @param {string} file
 * @returns {any}
 */
export function readRecord(file) {
  try {
    const value = JSON.parse(readText(file));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} dir */
export const namesIn = (dir) => (fs.existsSync(dir) ? fs.readdirSync(dir) : []);

/** @param {string} file */
export const tempName = (file) => `${file}.tmp.${process.pid}.${Math.random().toString(36).slice(2)}`;

/** @param {string} file */
export function removeFile(file) {
  try {
    fs.unlinkSync(file);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/**
 * Replaces a file in one step.
 * @param {string} file
 * @param {string} text
 * @param {() => void} [confirm] is for a file that is the user's: the write is durable, goes through a symlink and
 *   keeps the mode. It may throw, to call the write off at the last moment.
 */
export function writeAtomic(file, text, confirm) {
  const old = confirm && fs.statSync(file, { throwIfNoEntry: false });
  if (!old) fs.mkdirSync(nodePath.dirname(file), { recursive: true });
  const target = old ? fs.realpathSync.native(file) : file;
  const temp = tempName(target);
  const fd = fs.openSync(temp, "wx", old?.mode);
  try {
    try {
      fs.writeFileSync(fd, text);
      if (old) fs.fchmodSync(fd, old.mode);
      if (confirm) fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
    confirm?.();
    fs.renameSync(temp, target);
  } catch (error) {
    removeFile(temp);
    throw error;
  }
}

/** @type {(file: string, value: unknown) => void} */
export const writeRecord = (file, value) => writeAtomic(file, `${JSON.stringify(value)}\n`);

/**
 * Makes a name that cannot leave its folder.
 * @param {unknown} name
 */
export const cleanName = (name) =>
  String(name ?? "")
    .replace(/[^A-Za-z0-9_-]+/g, "-")
    .replace(/^-+|(?<!-)-+$/g, "")
    .slice(0, 64);

/**
 * Deletes the files of a folder that are older than an age.
 * @param {string} dir
 * @param {number} ageMs
 * @param {string} marker only names that hold it
 */
export function sweep(dir, ageMs, marker = "") {
  for (const name of namesIn(dir).filter((entry) => entry.includes(marker))) {
    const file = nodePath.join(dir, name);
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (stat?.isFile() && Date.now() - stat.mtimeMs > ageMs) removeFile(file);
  }
}
