import fs from "node:fs";
import nodePath from "node:path";

const CHUNK_BYTES = 1 << 20;

/**
 * The whole rows that a transcript has gained. The offset moves past them.
 * @param {{file: string, offset: number}} cursor
 */
export function* newRows(cursor) {
  const stat = fs.statSync(cursor.file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size === cursor.offset) return;
  if (stat.size < cursor.offset) cursor.offset = 0; // The host has written it anew.
  const fd = fs.openSync(cursor.file, "r");
  try {
    for (let length = CHUNK_BYTES; cursor.offset < stat.size; ) {
      const chunk = Buffer.allocUnsafe(Math.min(length, stat.size - cursor.offset));
      const end = chunk.subarray(0, fs.readSync(fd, chunk, 0, chunk.length, cursor.offset)).lastIndexOf("\n");
      if (end < 0 && chunk.length < length) return; // The last row is half written.
      if (end < 0) length *= 4;
      else yield* chunk.toString("utf8", 0, end).split("\n");
      cursor.offset += end + 1;
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** @type {(dir: string) => string[]} the paths in a folder of the host's, which need not exist */
export const pathsUnder = (dir) =>
  fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()
    ? fs
        .readdirSync(dir)
        .sort()
        .map((name) => nodePath.join(dir, name))
    : [];

/** @type {(dir: string) => string[]} */
export const transcriptsUnder = (dir) =>
  pathsUnder(dir).flatMap((path) => (path.endsWith(".jsonl") ? path : transcriptsUnder(path)));
