import fs from "node:fs";
import nodePath from "node:path";
import { homeDir } from "../../lib/files.js";
import { pathsUnder } from "../../usage/rows.js";
import { splitInput } from "../../usage/tokens.js";

const USAGE_ROW = /^.{0,80}"type":"(token_usage_record|compacted|event_msg","payload":\{"type":"task_started)"/;

/**
 * The rollouts that were begun on the last two days that have any. They lie in YEAR/MONTH/DAY.
 * @param {string} dir
 */
function recentRollouts(dir) {
  let paths = [dir];
  for (let depth = 0; depth < 3; depth++) paths = paths.flatMap(pathsUnder).slice(-2);
  return paths.flatMap(pathsUnder).filter((path) => path.endsWith(".jsonl"));
}

/** @param {string} file */
function headOfRollout(file) {
  const head = Buffer.alloc(1000);
  const fd = fs.openSync(file, "r");
  fs.readSync(fd, head);
  fs.closeSync(fd);
  return head.toString();
}

/** @type {Meter} */
export const CODEX_METER = {
  find: (session) =>
    recentRollouts(`${process.env.CODEX_HOME || `${homeDir()}/.codex`}/sessions`).find((file) =>
      file.endsWith(`-${session}.jsonl`),
    ),

  // A sub-agent's rollout has a later name than its session's, and begins with that session's id.
  subagentFiles: (file, session) =>
    recentRollouts(nodePath.join(file, "../../../..")).filter(
      (other) =>
        nodePath.basename(other) > nodePath.basename(file) &&
        headOfRollout(other).includes(`"session_id":"${session}"`),
    ),

  read(row, notes, session) {
    if (!USAGE_ROW.test(row)) return undefined;
    const { type, timestamp, payload } = JSON.parse(row);
    if (type === "compacted") notes.compacted = true;
    if (type === "event_msg") notes.opensTurn = true;
    if (type !== "token_usage_record" || payload.session_id !== session) return undefined;
    const { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens: output } = payload.usage;
    const prompt = splitInput(input_tokens, cached_input_tokens, cache_write_input_tokens);
    return { id: `${payload.response_id} ${timestamp}`, time: Date.parse(timestamp), ...prompt, output };
  },
};
