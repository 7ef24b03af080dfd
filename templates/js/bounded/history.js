import fs from "node:fs";
import nodePath from "node:path";
import { cleanName, namesIn, removeFile } from "../files.js";

const HISTORY_BYTES = 50_000_000;

const PART_BYTES = 1_000_000;

/**
 * Saves what a cut drops, in parts, and deletes the oldest parts past the limit.
 * @param {Project} project
 * @param {string} session
 * @param {Entry[]} dropped
 * @returns {string} the folder
 */
export function saveHistory(project, session, dropped) {
  const dir = nodePath.join(project.dir, "history");
  fs.mkdirSync(dir, { recursive: true });
  // The hosts search with ripgrep, which would obey the state folder's .gitignore.
  fs.writeFileSync(nodePath.join(dir, ".ignore"), "!*\n");
  if (dropped.length === 0) return dir;

  const parts = namesIn(dir)
    .filter((name) => name.endsWith(".txt"))
    .map((name) => ({ name, stat: fs.statSync(nodePath.join(dir, name), { throwIfNoEntry: false }) }))
    .sort((a, b) => (b.stat?.mtimeMs ?? 0) - (a.stat?.mtimeMs ?? 0));
  const prefix = `${cleanName(session)}.`;
  const latest = parts.find((part) => part.name.startsWith(prefix));
  const name = latest?.stat && latest.stat.size < PART_BYTES ? latest.name : `${prefix}${Date.now()}.txt`;
  const text = dropped
    .map((entry) => `--- ${entry.kind === "prompt" ? "user" : entry.kind} ---\n${entry.text}\n\n`)
    .join("");
  fs.appendFileSync(nodePath.join(dir, name), text);

  let total = Buffer.byteLength(text);
  for (const part of parts) {
    total += part.stat?.size ?? 0;
    if (total > HISTORY_BYTES && part.name !== name) removeFile(nodePath.join(dir, part.name));
  }
  return dir;
}
