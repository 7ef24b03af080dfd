import fs from "node:fs";

/** @param {any} error */
export const codeOf = (error) => error?.code;

/** @param {Uint8Array} bytes */
export const decodeText = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

/**
 * Reads a file of the project's. What lies in the state folder goes through folder/read.js.
 * @param {string} file
 */
export const readText = (file) => decodeText(fs.readFileSync(file));

/** @param {number} ms */
export const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/**
 * On Windows a rename or a delete fails while a virus scanner or a reader has the file open.
 * @param {() => void} action
 */
export function retryWhileBusy(action) {
  for (let wait = 5; ; wait *= 2) {
    try {
      return action();
    } catch (error) {
      if (wait > 500 || !["EPERM", "EACCES", "EBUSY"].includes(codeOf(error))) throw error;
      pause(wait);
    }
  }
}

/**
 * Makes a name that cannot leave its folder.
 * @param {unknown} name
 */
export const cleanName = (name) =>
  String(name ?? "")
    .replace(/[^A-Za-z0-9_-]+/g, "-")
    .replace(/^-+|(?<!-)-+$/g, "")
    .slice(0, 64);

/** Loading node:os would cost every hook more than this is worth. */
export const homeDir = () => process.env.HOME || process.env.USERPROFILE || "/";
