import fs from "node:fs";
import { cleanName } from "../files.js";
import { claudeTokens } from "../hosts/claude.js";
import { homeDir } from "../project.js";
import { pathsUnder, transcriptsUnder } from "../usage/rows.js";

/** @type {Meter} */
export const CLAUDE_METER = {
  ownChars: 3800,

  // As 2.1.358 does: 33,000 tokens short of the window, of which it uses 400,000 unless it is told otherwise.
  compactsAt(window = 200_000) {
    const { CLAUDE_CODE_AUTO_COMPACT_WINDOW: chosen, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent } = process.env;
    const room = Math.min(window, Number(chosen) || 400_000) - 20_000;
    return Math.min(room - 13_000, (room * (Number(percent) || 100)) / 100);
  },

  find: (session) =>
    pathsUnder(`${process.env.CLAUDE_CONFIG_DIR || `${homeDir()}/.claude`}/projects`)
      .map((dir) => `${dir}/${cleanName(session)}.jsonl`)
      .find((file) => fs.existsSync(file)),

  subagentFiles: (file) => transcriptsUnder(file.replace(/(?:\.jsonl)?$/, "/subagents")),

  read(row, notes) {
    // Results are most of a transcript, and need not be parsed.
    const isResult = row.includes('"type":"tool_result"');
    const isPrompt = !isResult && row.includes('"type":"user"');
    if (!isPrompt && !row.includes('"usage":{') && !row.includes('"subtype":"compact_boundary"')) return undefined;
    const { type, subtype, message, timestamp, isMeta, isCompactSummary, isSidechain } = JSON.parse(row);
    if (subtype === "compact_boundary") notes.compacted = true;
    if (type === "user" && isPrompt && !isMeta && !isCompactSummary)
      Object.assign(notes, { opensTurn: true, isOver: false });
    if (type !== "assistant") return undefined;
    notes.isOver = message.stop_reason !== "tool_use";
    return { id: message.id, time: Date.parse(timestamp), isAside: isSidechain, ...claudeTokens(message.usage) };
  },
};
