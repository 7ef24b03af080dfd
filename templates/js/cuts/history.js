import { fileIn, namesIn, pathIn } from "../folder/read.js";
import { appendText, removeFile, writeText } from "../folder/write.js";
import { cleanName } from "../lib/files.js";

const HISTORY_BYTES = 50_000_000;

const PART_BYTES = 1_000_000;

/**
 * Saves what a cut drops, in parts, and deletes the oldest parts past the limit.
 * @param {Task} task
 * @param {string} session
 * @param {Entry[]} dropped
 * @returns {string} the folder
 */
export function saveHistory(task, session, dropped) {
  const folder = `${task.prefix}history/`;
  const dir = pathIn(task, folder);
  // The hosts search with ripgrep, which would obey the state folder's .gitignore.
  if (!fileIn(task, `${folder}.ignore`)?.size) writeText(task, `${folder}.ignore`, "!*\n");
  if (dropped.length === 0) return dir;

  const parts = namesIn(task, folder)
    .filter((name) => /^[\w-]*\.\d+\.txt$/.test(name))
    .map((name) => ({ name, stat: fileIn(task, folder + name) }))
    .filter((part) => part.stat)
    .sort((a, b) => (b.stat?.mtimeMs ?? 0) - (a.stat?.mtimeMs ?? 0));
  const prefix = `${cleanName(session)}.`;
  const latest = parts.find((part) => part.name.startsWith(prefix));
  const name = latest?.stat && latest.stat.size < PART_BYTES ? latest.name : `${prefix}${Date.now()}.txt`;
  const text = dropped
    .filter((entry) => !entry.saved)
    .map((entry) => `--- ${entry.kind === "prompt" ? "user" : entry.kind} ---\n${entry.text}\n\n`)
    .join("");
  appendText(task, folder + name, text);

  let total = Buffer.byteLength(text);
  for (const part of parts) {
    total += part.stat?.size ?? 0;
    if (total > HISTORY_BYTES && part.name !== name) removeFile(task, folder + part.name);
  }
  return dir;
}
