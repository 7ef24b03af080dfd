// One write to a store, of any number of files, is all or nothing. docs/reference/storage.md has the protocol.

import fs from "node:fs";
import { codeOf, retryWhileBusy } from "../lib/files.js";
import { reasonOf } from "../lib/json.js";
import { takeLock } from "./lock.js";
import { lstat, namesIn, pathIn } from "./read.js";
import { pathToWrite, prepareFolder, putFile, shareDir, tempName, writeText } from "./write.js";

export const PENDING = "pending/";

/**
 * The open transaction of each store, by its folder. Nothing awaits inside one, so a process has no second.
 * @type {Map<string, Transaction>}
 */
export const TRANSACTIONS = new Map();

/** The code of the error from a store that cannot be written. */
const UNWRITABLE = "UNWRITABLE";

/** @param {string} name */
export const pendingName = (name) => name.replaceAll("/", "+");

/**
 * The loss of any other file in a power cut costs no work.
 * @param {string} name
 */
const isDurable = (name) => name.startsWith("names/") || name.endsWith("/state.json") || name.endsWith("/task.json");

/**
 * Runs work under the store's lock, and then saves all that it has put. Inside another transaction it is part of that.
 * @template T
 * @param {Folder} store
 * @param {() => T} work
 * @returns {T}
 */
export function transact(store, work) {
  if (TRANSACTIONS.has(store.dir)) return work();
  try {
    return runTransaction(store, work);
  } catch (error) {
    const isFull = ["ENOSPC", "EDQUOT", "EFBIG"].includes(codeOf(error));
    if (!isFull && !["EACCES", "EPERM", "EROFS"].includes(codeOf(error))) throw error;
    const wayOut = isFull ? "free some space" : "let this user, and any sandbox, write there";
    const message = `the tasks in ${store.dir} cannot be written (${reasonOf(error)}); ${wayOut}, and try again (nothing was changed)`;
    throw Object.assign(new Error(message), { code: UNWRITABLE });
  }
}

/**
 * For a write that only keeps books, and must not keep the state from being shown.
 * @template T
 * @param {() => T} write
 * @returns {{result: T} | undefined} nothing, if the store cannot be written
 */
export function ifWritable(write) {
  try {
    return { result: write() };
  } catch (error) {
    if (codeOf(error) !== UNWRITABLE) throw error;
    return undefined;
  }
}

/** @type {typeof transact} */
function runTransaction(store, work) {
  /** @type {Transaction} */
  const open = { lock: takeLock(store, "store"), files: new Map(), afterCommit: [], locks: new Map() };
  TRANSACTIONS.set(store.dir, open);
  try {
    movePending(store);
    const result = work();
    commitFiles(store, open);
    for (const step of open.afterCommit) {
      try {
        step();
      } catch {} // The write has happened, and a failure would make the caller send it again. The next one finishes it.
    }
    return result;
  } finally {
    TRANSACTIONS.delete(store.dir);
    for (const lock of [...open.locks.values(), open.lock]) lock.release();
  }
}

/** @type {(store: Folder, open: Transaction) => void} */
function commitFiles(store, { lock, files, afterCommit }) {
  const changed = [...files].flatMap(([name, { value, unless }]) => {
    const text = typeof value === "string" ? value : `${JSON.stringify(value)}\n`;
    return text === unless ? [] : [{ name, text }];
  });
  if (changed.length <= 1) {
    for (const { name, text } of changed) writeText(store, name, text, lock, isDurable(name));
    return;
  }
  const mode = prepareFolder(store);
  const staged = tempName(lock.file);
  try {
    fs.mkdirSync(staged, 0o700);
    shareDir(staged, mode);
    for (const { name, text } of changed) {
      // What is in the way must fail this write now. After its commit, it would fail every later one.
      const place = pathIn(store, name);
      if (lstat(place)?.isDirectory()) throw new Error(`${place} is a folder; move it away (nothing was changed)`);
      putFile(`${staged}/${pendingName(name)}`, "wx", mode, text, isDurable(name));
      lock.renew();
    }
    lock.confirm();
    retryWhileBusy(() => fs.renameSync(staged, pathIn(store, PENDING)));
  } catch (error) {
    fs.rmSync(staged, { recursive: true, force: true });
    lock.confirm();
    throw error;
  }
  afterCommit.unshift(() => movePending(store));
}

/**
 * Puts the files of a committed write in their places. Anyone may do so at any time, a holder that has stalled too.
 * @param {Folder} store
 */
function movePending(store) {
  const dir = pathIn(store, PENDING);
  if (!fs.existsSync(dir)) return;
  for (const file of namesIn(store, PENDING)) {
    try {
      const path = `${dir}/${file}`;
      if (!fs.lstatSync(path).isFile() || !/^[\w.@+-]+$/.test(file)) fs.rmSync(path, { recursive: true });
      else retryWhileBusy(() => fs.renameSync(path, pathToWrite(store, file.replaceAll("+", "/"))));
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }
  fs.rmdirSync(dir);
}

/** @param {Folder} store */
export function transactionOf(store) {
  const open = TRANSACTIONS.get(store.dir);
  if (!open) throw new Error(`${store.dir} is not locked for a write`);
  return open;
}

/**
 * Adds a file to the open transaction. A record is saved as it is by the end of that.
 * @param {Folder} store
 * @param {string} name
 * @param {object | string} value
 * @param {string} [unless] the text with which it need not be saved
 */
export function put(store, name, value, unless) {
  const { lock, files } = transactionOf(store);
  lock.renew();
  files.set(name, { value, unless });
}
