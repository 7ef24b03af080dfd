import { clipMiddle } from "../bounded/cut.js";
import { reasonOf } from "../json.js";
import { attempt, memory } from "./client.js";
import { CONTINUE_TEXT, entriesOf, PAUSE_TEXT } from "./transcript.js";

const CUT_TAG = "skill-state cut";

/**
 * @param {Engine} $
 * @param {string} moment
 * @param {JsonObject} [tokens]
 */
async function isCutDue($, moment, tokens) {
  // Without the id, the messages go back beyond the last compaction (2.1.358).
  const messages = await $.session.messages({ id: await $.session.id() });
  const entries = entriesOf(messages).map(({ kind, id, size }) => ({ kind, id, size }));
  return attempt($, "check", { entries, moment, tokens });
}

/**
 * Asks for a compaction, which the session.compact hook answers with a frame.
 * @param {Engine} $
 * @param {string} moment
 */
async function requestCut($, moment) {
  memory.moment = moment;
  memory.cutFailed = true; // Until the cut is made: one that keeps failing must not keep pausing the turn.
  try {
    // Headless, only the command is allowed to compact.
    if (memory.interactive) await $.session.compact({ instructions: CUT_TAG });
    else await $.command.run({ command: "compact", args: CUT_TAG });
  } catch (error) {
    $.ui.log(`History is left whole: ${reasonOf(error)}`);
  }
}

/**
 * @param {JsonObject} block of a message
 * @param {number} limit
 * @returns {JsonObject}
 */
function clipBlock(block, limit) {
  if (block.type === "text") return { ...block, text: clipMiddle(block.text, limit) };
  if (block.type !== "tool_result" || !block.content) return block;
  const { content } = block;
  return {
    ...block,
    content: Array.isArray(content) ? content.map((part) => clipBlock(part, limit)) : clipMiddle(content, limit),
  };
}

/** @param {On} on */
export function registerCuts(on) {
  // The one place where a failed call's output can be changed too.
  on("session.append", { door: "tool-result" }, (_, e, next) => {
    const limit = e.agentId === undefined && memory.status.maxObservationChars;
    if (!limit || !Array.isArray(e.message.content)) return next(e);
    const content = e.message.content.map((/** @type {JsonObject} */ block) => clipBlock(block, limit));
    return next({ ...e, message: { ...e.message, content } });
  });

  // A request cannot be edited, and a turn cannot be compacted. So the turn is ended, cut and taken up again.
  on("turn.step", async function* ($, e, next) {
    const watched = memory.status.bounded && e.agentId === undefined;
    if (!watched || !(await isCutDue($, "step")) || e.index === 0 || memory.cutFailed) return yield* next(e);
    memory.paused = true;
    yield { kind: "text", index: 0, text: PAUSE_TEXT };
    yield { kind: "stop", stopReason: "end_turn", usage: null };
    return { turnId: e.turnId, index: e.index, answer: "", toolUses: [], stopReason: "end_turn", usage: null };
  });

  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    if (e.agentId !== undefined) return result;
    const { paused } = memory;
    memory.paused = false;
    if (!paused && !memory.status.bounded) return result;
    const moment = paused ? "step" : "turn";
    const tokens = e.usage && {
      input: e.usage.input_tokens,
      output: e.usage.output_tokens,
      cacheRead: e.usage.cache_read_input_tokens,
    };
    const due = await isCutDue($, moment, tokens);
    if (e.reason !== "answer") return result; // Esc, or an error.
    if (due) await requestCut($, moment);
    if (paused) await $.prompt.submit({ text: CONTINUE_TEXT });
    return result;
  });

  on("session.compact", async ($, e, next) => {
    const ours = e.instructions === CUT_TAG;
    if (e.agentId !== undefined || !(ours || (e.trigger === "auto" && memory.status.bounded))) return next(e);
    const all = entriesOf(e.messages);
    const entries = all.map(({ rows: _rows, ...entry }) => entry);
    const cut = await attempt($, "cut", { entries, moment: ours ? memory.moment : "full", cwd: await $.session.cwd() });
    if (!cut) return ours ? { skip: "history is left whole" } : next(e);
    memory.cutFailed = false;
    const kept = all.slice(cut.keep).filter((entry) => entry.size > 0 || entry.kind === "step");
    return { messages: [{ role: "user", text: cut.frame, toolUses: [] }, ...kept.flatMap((entry) => entry.rows)] };
  });
}
