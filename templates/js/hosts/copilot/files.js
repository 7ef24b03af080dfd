import fs from "node:fs";
import { homeDir, pause } from "../../lib/files.js";

const MAX_READ_BYTES = 16 * 1024 * 1024;
const TRANSCRIPT_TAIL_BYTES = 1024 * 1024;
const TRANSCRIPT_WAIT_MS = 3000;

/**
 * The end of a file that the host has written; "" if there is none.
 * @type {(file: string, bytes?: number) => string}
 */
function hostFileTail(file, bytes = TRANSCRIPT_TAIL_BYTES) {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return "";
  const buffer = Buffer.alloc(Math.min(bytes, stat.size));
  const descriptor = fs.openSync(file, "r");
  fs.readSync(descriptor, buffer, 0, buffer.length, stat.size - buffer.length);
  fs.closeSync(descriptor);
  return buffer.toString();
}

/** @type {(session: unknown, name: string) => string} */
export const hostSessionFile = (session, name) =>
  `${process.env.COPILOT_HOME || `${homeDir()}/.copilot`}/session-state/${session}/${name}`;

/**
 * The reply that an agent has stopped with. The transcript lags by 100 ms, and has the reply once it has this very event.
 * @param {JsonObject} payload
 * @returns {string | undefined} nothing, if it never gets there
 */
export function lastReply({ transcriptPath, timestamp, agentId }) {
  if (typeof transcriptPath !== "string" || !transcriptPath) return undefined;
  for (const deadline = Date.now() + TRANSCRIPT_WAIT_MS; Date.now() < deadline; pause(15)) {
    const rows = hostFileTail(transcriptPath).split("\n");
    const stop = rows.findLastIndex(
      (row) => row.includes('"hookType":"agentStop"') && row.includes(`"timestamp":${timestamp}`),
    );
    if (stop < 0) continue;
    const messages = rows.slice(0, stop).filter((row) => /^\{"type":"(assistant|user)\.message"/.test(row));
    const last = JSON.parse(messages.findLast((row) => JSON.parse(row).agentId === agentId) ?? "{}");
    return last.type === "assistant.message" ? last.data.content : "";
  }
  return undefined;
}

/**
 * The session that this one was forked from, until its first prompt.
 * @param {unknown} session
 */
export function forkParent(session) {
  const transcript = hostFileTail(hostSessionFile(session, "events.jsonl"));
  const sinceLastPrompt = transcript.slice(transcript.lastIndexOf('{"type":"user.message"') + 1);
  const forks = sinceLastPrompt.matchAll(/"infoType":"fork","message":"Forked from .*\(([\w-]+)\) as .*\(([\w-]+)\)/g);
  return [...forks].find(([, , fork]) => fork === session)?.[1];
}

/**
 * When the host made a session, which is before its first event.
 * @param {unknown} session
 */
export const createdAt = (session) =>
  Date.parse(/^created_at: (.*)/m.exec(hostFileTail(hostSessionFile(session, "workspace.yaml")))?.[1] ?? "");

/**
 * A long output reaches the hook as a preview, with the path of the whole.
 * @param {string} preview
 */
export function savedOutput(preview) {
  const file = /^Output too large .*? Saved to: (.*copilot-tool-output-[\w-]+\.txt)\n/.exec(preview)?.[1];
  return file && hostFileTail(file, MAX_READ_BYTES);
}
