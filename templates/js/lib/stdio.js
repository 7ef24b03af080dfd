import fs from "node:fs";
import { codeOf, pause } from "./files.js";

/**
 * A host may hand over a non-blocking pipe, which answers EAGAIN until the other end is ready.
 * @param {() => number} transfer
 */
function whenReady(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (codeOf(error) === "EOF") return 0; // How a closed pipe ends on Windows.
      if (codeOf(error) !== "EAGAIN") throw error;
      pause(5);
    }
  }
}

/**
 * Waits for stdin, and reads what has come.
 * @param {Uint8Array} room
 * @returns {number} the count of bytes, which is 0 at the end
 */
export const readSome = (room) => whenReady(() => fs.readvSync(0, [room]));

/** Reads all of stdin. Streams would cost a hook more than the rest of its work. */
export function readStdin() {
  let buffer = Buffer.allocUnsafeSlow(65_536);
  for (let length = 0; ; ) {
    if (length === buffer.length) buffer = Buffer.concat([buffer], 4 * length);
    const count = readSome(new Uint8Array(buffer.buffer, buffer.byteOffset + length));
    if (count === 0) return buffer.toString(undefined, 0, length);
    length += count;
  }
}

/** @param {string} text */
export function writeStdout(text) {
  const size = Buffer.byteLength(text);
  let done = whenReady(() => fs.writeSync(1, text));
  while (done > 0 && done < size) done += whenReady(() => fs.writeSync(1, Buffer.from(text), done)) || size;
}
