// Reading a store: what this process is about to write comes first, then what a writer has committed and not yet moved.

import { codeOf } from "../lib/files.js";
import { isObject, reasonOf } from "../lib/json.js";
import { shorten } from "../lib/text.js";
import { fileIn, namesIn, pathIn, readOwnText } from "./read.js";
import { PENDING, pendingName, put, TRANSACTIONS, transactionOf } from "./transaction.js";

export const RECORD_VERSION = 2;

/** @type {(store: Folder, name: string) => string} "" if there is no such file */
export function storedText(store, name) {
  try {
    // A transaction has begun by moving those.
    const pending = !TRANSACTIONS.has(store.dir) && readOwnText(store, PENDING + pendingName(name));
    if (pending) return pending;
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error; // It has just been moved to its place.
  }
  return readOwnText(store, name);
}

/** @type {(store: Folder, dir: string) => string[]} */
export function storedNames(store, dir) {
  const pending = namesIn(store, PENDING).map((name) => name.replaceAll("+", "/"));
  const coming = [...pending, ...(TRANSACTIONS.get(store.dir)?.files.keys() ?? [])]
    .filter((name) => name.startsWith(dir))
    .map((name) => name.slice(dir.length).split("/")[0]);
  return [...new Set([...namesIn(store, dir), ...coming])];
}

/**
 * Reads a record that holds work, or says where work goes. One that is damaged throws, and so is never overwritten.
 * @param {Folder} store
 * @param {string} name
 * @param {(record: JsonObject) => boolean} isWhole
 * @param {string} wayOut
 * @returns {any} nothing, if there is none
 */
export function loadRecord(store, name, isWhole, wayOut) {
  const staged = TRANSACTIONS.get(store.dir)?.files.get(name)?.value;
  if (typeof staged === "object") return staged;
  const text = String(staged ?? storedText(store, name));
  if (!text && fileIn(store, name)?.size !== 0) return undefined;
  try {
    const record = JSON.parse(text.trim());
    if (Number.isInteger(record?.version) && record.version > RECORD_VERSION)
      throw new Error("a newer skillstate wrote it");
    if (!isObject(record) || !isWhole(record)) throw new Error("a member is missing, or of the wrong kind");
    return record;
  } catch (error) {
    throw new Error(
      `${pathIn(store, name)} cannot be read (${shorten(reasonOf(error))}), so it is left as it is; ${wayOut}`,
    );
  }
}

/**
 * Reads a record that only keeps books: one that is damaged counts as absent.
 * @type {(store: Folder, name: string) => any}
 */
export const peekRecord = (store, name) => unlessDamaged(() => loadRecord(store, name, () => true, ""));

/**
 * For work that a damaged record of another task or session must not stop.
 * @template T
 * @param {() => T} read
 */
export function unlessDamaged(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @type {(store: Folder, name: string, record: object) => void} */
export const putRecord = (store, name, record) => put(store, name, { version: RECORD_VERSION, ...record });

/**
 * Gives a record that is saved with the transaction, if it has changed by then.
 * @template {object} T
 * @param {Folder} store
 * @param {string} name
 * @param {T} record as it has just been read
 */
export function openForChange(store, name, record) {
  if (transactionOf(store).files.get(name)?.value !== record) put(store, name, record, `${JSON.stringify(record)}\n`);
  return record;
}

/** What the name of a damaged file gains when a copy is set aside. */
export const unreadableSuffix = () => `.unreadable.${new Date().toISOString().replace(/[:.]/g, "-")}`;
