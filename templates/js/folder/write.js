import fs from "node:fs";
import nodePath from "node:path";
import { codeOf, retryWhileBusy } from "../lib/files.js";
import { lstat, pathIn, readOwnText } from "./read.js";

const PRIVATE = 0o600;

/** What tempName adds to a file's name. */
export const TEMP_SUFFIX = "\\.tmp\\.\\d+\\.[0-9a-z]{8,13}";

/** @param {string} file */
export const tempName = (file) => `${file}.tmp.${process.pid}.${Math.random().toString(36).slice(2).padEnd(8, "0")}`;

/**
 * Makes a folder ready for a write: there, out of git's sight, and closed to others, and to the group unless its
 * state file, or a store's index, is group-writable.
 * @param {Folder} folder
 * @returns {number} the mode for its files
 */
export function prepareFolder(folder) {
  if (folder.mode) return folder.mode;
  if (folder.within) prepareFolder(folder.within);
  const file = pathIn(folder, folder.isStore ? "index.json" : "skillstate.json");
  const state = fs.existsSync(file) ? fs.statSync(file) : undefined;
  const mode = state?.isFile() && state.mode & 0o020 ? state.mode & 0o660 : PRIVATE;
  const dir = fs.statSync(folder.dir, { throwIfNoEntry: false });
  const closed = mode === PRIVATE ? 0o077 : 0o007;
  if (!dir) {
    fs.mkdirSync(nodePath.dirname(folder.dir), { recursive: true });
    fs.mkdirSync(folder.dir, { recursive: true, mode: 0o700 });
  } else if (dir.mode & closed && dir.uid === process.getuid?.()) {
    setMode(folder.dir, dir.mode & 0o7777 & ~closed); // This also hides what earlier releases left readable.
  }
  const rules = folder.isStore ? "*\n" : readOwnText(folder, ".gitignore").replaceAll("\0", "");
  if (rules !== "*\n" && !/(?:^\ufeff?|\n)\*\r?(?:\n|$)/.test(rules)) {
    writeText({ ...folder, mode }, ".gitignore", `*\n${rules.trimStart()}`);
    // Prettier reads no ignore file but the root's.
    writeText({ ...folder, mode }, ".prettierrc", "requirePragma: true\nparser: yaml\n");
  }
  folder.mode = mode;
  return mode;
}

/**
 * Opens a folder to the group, if its files are.
 * @type {(dir: string, mode: number) => void}
 */
export function shareDir(dir, mode) {
  if (mode !== PRIVATE) setMode(dir, (fs.statSync(dir).mode & 0o7000) | mode | ((mode & 0o444) >> 2));
}

/** @type {(file: string | number, mode: number) => void} */
function setMode(file, mode) {
  try {
    if (typeof file === "number") fs.fchmodSync(file, mode);
    else fs.chmodSync(file, mode);
  } catch {} // Some file systems have no modes.
}

/**
 * The path of a file that is about to be written, with its folders made.
 * @param {Folder} folder
 * @param {string} name
 */
export function pathToWrite(folder, name) {
  const mode = prepareFolder(folder);
  const path = pathIn(folder, name);
  /** @param {string} dir */
  const make = (dir) => {
    if (dir.length <= folder.dir.length || fs.existsSync(dir)) return;
    make(nodePath.dirname(dir));
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    shareDir(dir, mode);
  };
  make(nodePath.dirname(path));
  return path;
}

/**
 * @param {string} path
 * @param {"wx" | "a"} flag
 * @param {number} mode
 * @param {string | Uint8Array} content
 * @param {boolean} [durable]
 */
export function putFile(path, flag, mode, content, durable) {
  const fd = fs.openSync(path, flag, mode);
  try {
    fs.writeFileSync(fd, content);
    if (mode !== PRIVATE || flag === "a") setMode(fd, mode); // The umask must not narrow what the user chose.
    if (durable) fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {string} path */
export function unlink(path) {
  try {
    retryWhileBusy(() => fs.unlinkSync(path));
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/** @type {(folder: Folder, name: string) => void} */
export const removeFile = (folder, name) => unlink(pathIn(folder, name));

/**
 * Replaces a file in one step. Under a lock, the temporary file is named for the locked one, and is there before the
 * lock is checked. Whoever takes the lock next deletes it, so a holder that stalls has nothing left to rename.
 * @param {Folder} folder
 * @param {string} name
 * @param {string | Uint8Array} content
 * @param {Lock} [lock]
 * @param {boolean} [durable] the content reaches the disk before the rename
 */
export function writeText(folder, name, content, lock, durable) {
  const path = pathToWrite(folder, name);
  for (let tries = 1; ; tries++) {
    const temp = tempName(lock?.file ?? path);
    try {
      putFile(temp, "wx", prepareFolder(folder), content, durable);
      lock?.confirm();
      retryWhileBusy(() => fs.renameSync(temp, path));
      return;
    } catch (error) {
      unlink(temp);
      lock?.confirm();
      // An earlier holder that had stalled may have swept the file away.
      if (!lock || codeOf(error) !== "ENOENT" || tries === 5) throw error;
    }
  }
}

/** @type {(folder: Folder, name: string, text: string) => void} */
export function appendText(folder, name, text) {
  const path = pathToWrite(folder, name);
  if (lstat(path)?.isSymbolicLink()) unlink(path);
  putFile(path, "a", prepareFolder(folder), text);
}
