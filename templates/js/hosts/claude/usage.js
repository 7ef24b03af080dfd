import fs from "node:fs";
import { cleanName } from "../../lib/files.js";
import { homeDir } from "../../state/project.js";
import { pathsUnder, transcriptsUnder } from "../../usage/rows.js";
import { claudeTokens } from "./adapter.js";

/** @type {Meter} */
export const CLAUDE_METER = {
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
