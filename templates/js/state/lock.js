import fs from "node:fs";
import os from "node:os";
import nodePath from "node:path";
import { codeOf, readRecord, removeFile, sweep, tempName } from "../files.js";

const STALE_MS = 10_000;

const PATIENCE_MS = 20_000;

/**
 * Runs an action while holding `<file>.lock`.
 * @template T
 * @param {string} file
 * @param {(confirm: () => void) => T} action is given a function that throws if the lock has been taken away
 */
export function withLock(file, action) {
  const lock = `${file}.lock`;
  const holder = { pid: process.pid, space: pidSpace(), token: Math.random().toString(36).slice(2) };
  const deadline = Date.now() + PATIENCE_MS;
  while (!tryLock(lock, holder)) {
    if (Date.now() > deadline)
      throw new Error(`${lock}: other writers kept the lock for too long; try again (nothing was changed)`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 + Math.random() * 15);
  }
  try {
    return action(() => {
      if (!holds(lock, holder))
        throw new Error(`${lock}: this writer stalled and lost the lock; try again (nothing was changed)`);
    });
  } finally {
    unlock(lock, holder);
  }
}

/** Names the set of processes in which our process id has its meaning. Sandboxes have their own. */
function pidSpace() {
  if (!fs.existsSync("/proc/self/ns/pid")) return os.hostname();
  return `${fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fs.readlinkSync("/proc/self/ns/pid")}`;
}

/** @type {(lock: string, holder: JsonObject) => boolean} */
const holds = (lock, holder) => readRecord(lock)?.token === holder.token;

/** @type {(lock: string, holder: JsonObject) => void} */
function unlock(lock, holder) {
  if (holds(lock, holder)) removeFile(lock);
}

/** @type {(lock: string, holder: JsonObject) => boolean} */
function tryLock(lock, holder) {
  if (createExclusive(lock, JSON.stringify(holder))) return true;
  // Displacing has a lock of its own, or a second waiter could delete the first one's new lock.
  const guard = `${lock}.break`;
  if (!isAbandoned(lock, holder.space) || !tryLock(guard, holder)) return false;
  try {
    if (isAbandoned(lock, holder.space)) removeFile(lock);
    sweep(nodePath.dirname(lock), STALE_MS, ".tmp.");
  } finally {
    unlock(guard, holder);
  }
  return createExclusive(lock, JSON.stringify(holder));
}

/**
 * A link appears with its content, so a writer that is killed here still leaves its name.
 * @param {string} file
 * @param {string} text
 */
function createExclusive(file, text) {
  if (fs.existsSync(file)) return false;
  const temp = tempName(file);
  fs.writeFileSync(temp, text);
  try {
    try {
      fs.linkSync(temp, file);
    } catch {
      fs.writeFileSync(file, text, { flag: "wx" }); // Some file systems have no links.
    }
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    removeFile(temp);
  }
}

/**
 * @param {string} lock
 * @param {string} space
 */
function isAbandoned(lock, space) {
  const holder = readRecord(lock);
  // A holder that ended between the two reads released its lock, and may have been followed by another.
  if (holder?.space === space && isDead(holder.pid)) return holds(lock, holder);
  const stat = fs.statSync(lock, { throwIfNoEntry: false });
  return stat !== undefined && Math.abs(Date.now() - stat.mtimeMs) > STALE_MS;
}

/** @param {number} pid */
function isDead(pid) {
  try {
    process.kill(pid, 0);
    return /\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8")); // Killed, but not yet reaped.
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
