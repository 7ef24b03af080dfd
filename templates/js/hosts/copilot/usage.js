import { splitInput } from "../../usage/tokens.js";
import { hostSessionFile } from "./files.js";

/** @type {Meter} */
export const COPILOT_METER = {
  find: (session) => hostSessionFile(session, "events.jsonl"),

  read(row, notes) {
    if (row.includes('"infoType":"fork"')) notes.opensTurn = true;
    if (!/^\{"type":"(?:session\.usage_record|session\.compaction_complete|user\.message)"/.test(row)) return undefined;
    const { id, type, timestamp, agentId, data } = JSON.parse(row);
    const isSummary = type === "session.compaction_complete";
    if (!agentId && type === "user.message") notes.opensTurn = true;
    if (!agentId && isSummary && data.success) notes.compacted = true;
    const usage = isSummary ? data.compactionTokensUsed : data.usage;
    if (!usage) return undefined;
    const prompt = splitInput(usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens);
    const isAside = Boolean(agentId) || isSummary;
    return { id, time: Date.parse(timestamp), isAside, ...prompt, output: usage.outputTokens };
  },
};
