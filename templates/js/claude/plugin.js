import { COMMAND_USAGE } from "../bounded/commands.js";
import { clipMiddle } from "../bounded/cut.js";
import { HOW_TO_PATCH } from "../describe.js";
import { reasonOf } from "../json.js";
import { CONTINUE_TEXT, entriesOf, PAUSE_TEXT } from "./transcript.js";

/** @typedef {JsonObject} Engine Claude Code's `$` */

/** @typedef {($: Engine, e: JsonObject, next: (e: JsonObject) => any) => unknown} Hook */

const CUT_TAG = "skill-state cut";

/**
 * All that matters is on disk, so a reload or --continue loses nothing.
 * @type {{standing: JsonObject, tool?: JsonObject, paused: boolean, stuck: boolean, moment?: string, fault?: string}}
 */
const memory = { standing: {}, paused: false, stuck: false };

/**
 * Runs one operation in bridge.cjs, and follows what it says of the session.
 * @param {Engine} $
 * @param {string} operation
 * @param {JsonObject} request
 */
async function bridge($, operation, request = {}) {
  const { stdout, stderr } = await $.process.run(["node", `${$.plugin.root}/bridge.cjs`], {
    stdin: JSON.stringify({ ...request, operation, session: await $.session.id() }),
    env: { CLAUDE_PROJECT_DIR: `${$.plugin.root}/../../..` },
  });
  const { value, standing, error } = stdout
    ? JSON.parse(stdout)
    : { error: `bridge.cjs failed: ${stderr.slice(0, 300)}` };
  if (error) throw new Error(error);
  if (standing.line !== memory.standing.line) $.ui.status(standing.line);
  memory.standing = standing;
  if ((standing.bounded || standing.waiting) && !memory.tool) {
    memory.tool = await $.tool.register({
      name: "skill_state_update",
      description: `Save progress in the task state, which takes the place of history when that is cut. ${HOW_TO_PATCH} action, {tool, input}, announces your next call where that is required.`,
      inputSchema: {
        type: "object",
        properties: { patch: { type: "object" }, action: { type: "object" } },
        required: ["patch"],
      },
      isDeferred: false,
    });
  }
  return value;
}

/**
 * As bridge, but a fault only tells the person: the call goes ahead, and history stays whole.
 * @type {typeof bridge}
 */
async function attempt($, operation, request) {
  try {
    return await bridge($, operation, request);
  } catch (error) {
    if (memory.fault !== reasonOf(error)) $.ui.log(`History is left whole: ${reasonOf(error)}`);
    memory.fault = reasonOf(error);
    return undefined;
  }
}

/**
 * Until something has been started, the plugin starts no process.
 * @param {Engine} $
 * @param {boolean} always the spec bounds every session
 */
const mayBeBounded = async ($, always) =>
  always || memory.standing.bounded || (await $.fs.exists(`${$.plugin.root}/../../../.skillstate/bounded.json`));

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
 * @param {boolean} interactive
 */
async function requestCut($, moment, interactive) {
  memory.moment = moment;
  memory.stuck = true; // Until the cut is made: one that keeps failing must not keep pausing the turn.
  try {
    // Headless, only the command is allowed to compact.
    if (interactive) await $.session.compact({ instructions: CUT_TAG });
    else await $.command.run({ command: "compact", args: CUT_TAG });
  } catch (error) {
    $.ui.log(`History is left whole: ${reasonOf(error)}`);
  }
}

/**
 * `/skill-state new`: the six questions of `skillstate spec new`.
 * @param {Engine} $
 * @param {string} name
 */
async function createDomain($, name) {
  /** @type {Record<string, string>} */
  const answers = {};
  let text = "";
  for (const { id, header, question, typed, options } of /** @type {Wizard["questions"]} */ (
    await bridge($, "questions", { name })
  )) {
    const wording = typed ? `${question} (Or type ${typed}.)` : question;
    const choices = { header, options: options.map((option) => option.label) };
    answers[id] = await $.ui.ask(wording, choices);
    try {
      text = await bridge($, "draft", { name, answers });
    } catch (error) {
      answers[id] = await $.ui.ask(`${reasonOf(error)}. ${wording}`, choices);
      text = await bridge($, "draft", { name, answers });
    }
  }
  const { instructions, initialState, exemptTools, windowTurns, maxObservationChars = "none" } = JSON.parse(text);
  $.ui.log(`Procedure: ${instructions.replace(/\s+/g, " ")}`);
  $.ui.log(`Initial state: ${JSON.stringify(initialState)}`);
  $.ui.log(
    `Turns kept: ${windowTurns}; exempt tools: ${exemptTools.join(", ") || "none"}; result cap: ${maxObservationChars}`,
  );
  const choice = await $.ui.ask(`Write domains/${name}.json?`, {
    header: "Confirm",
    options: ["Write", "Write and start", "Cancel"],
  });
  if (choice !== "Write" && choice !== "Write and start") return "Cancelled; nothing was written.";
  await bridge($, "create", { name, text });
  const next =
    choice === "Write"
      ? `Begin with /skill-state start ${name}`
      : await bridge($, "command", { line: `start ${name}` });
  return `Wrote domains/${name}.json. ${next}`;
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

/**
 * @param {(event: string, matcherOrHook: Hook | JsonObject, hook?: Hook) => void} on
 * @param {boolean} always the spec bounds every session
 */
export function registerHooks(on, always) {
  let interactive = false;

  on("session.start", async ($, e, next) => {
    interactive = e.isInteractive;
    await $.command.register({
      name: "skill-state",
      description: `Bound this session's history: ${COMMAND_USAGE}, new <name>`,
    });
    // A tool that is registered with the prompt would miss that turn's first request.
    if (await mayBeBounded($, always)) await attempt($, "sync");
    return next(e);
  });

  on("command.run", { command: "skill-state" }, async ($, e) => {
    try {
      const creation = /^\s*new(?:\s+(.*?))?\s*$/.exec(e.args);
      if (creation && !interactive)
        return { text: "new asks questions, so it needs a terminal; `skillstate spec new` takes flags." };
      return {
        text: creation ? await createDomain($, creation[1] ?? "") : await bridge($, "command", { line: e.args }),
      };
    } catch (error) {
      return { text: `Nothing changed: ${reasonOf(error)}` };
    }
  });

  on("prompt.submit", async ($, e, next) => {
    const byPerson = ["composer", "bridge", "sdk"].includes(e.origin.kind) && !e.isMeta;
    if (!byPerson || !(await mayBeBounded($, always))) return next(e);
    memory.stuck = false;
    const briefing = await attempt($, "prompt", { text: e.command ? "" : e.text });
    return next(briefing ? { ...e, context: [...(e.context ?? []), briefing] } : e);
  });

  on("tool.call", async ($, e, next) => {
    const { tool, tool_use_id: _id, agentId, consent: _consent, ...input } = e;
    if (tool === "mcp__skill-state__skill_state_update") {
      return bridge($, "update", { args: input, agent: agentId }).catch((error) => ({ deny: reasonOf(error) }));
    }
    const denial =
      memory.standing.bounded && agentId === undefined && (await attempt($, "gate", { call: { tool, input } }));
    return denial ? { deny: denial } : next(e);
  });

  // The one place where a failed call's output can be changed too.
  on("session.append", { door: "tool-result" }, (_, e, next) => {
    const limit = e.agentId === undefined && memory.standing.maxObservationChars;
    if (!limit || !Array.isArray(e.message.content)) return next(e);
    const content = e.message.content.map((/** @type {JsonObject} */ block) => clipBlock(block, limit));
    return next({ ...e, message: { ...e.message, content } });
  });

  // A request cannot be edited, and a turn cannot be compacted. So the turn is ended, cut and taken up again.
  on("turn.step", async function* ($, e, next) {
    const watched = memory.standing.bounded && e.agentId === undefined;
    if (!watched || !(await isCutDue($, "step")) || e.index === 0 || memory.stuck) return yield* next(e);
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
    if (!paused && !memory.standing.bounded) return result;
    const moment = paused ? "step" : "turn";
    const tokens = e.usage && {
      input: e.usage.input_tokens,
      output: e.usage.output_tokens,
      cacheRead: e.usage.cache_read_input_tokens,
    };
    const due = await isCutDue($, moment, tokens);
    if (e.reason !== "answer") return result; // Esc, or an error.
    if (due) await requestCut($, moment, interactive);
    if (paused) await $.prompt.submit({ text: CONTINUE_TEXT });
    return result;
  });

  on("session.compact", async ($, e, next) => {
    const ours = e.instructions === CUT_TAG;
    if (e.agentId !== undefined || !(ours || (e.trigger === "auto" && memory.standing.bounded))) return next(e);
    const all = entriesOf(e.messages);
    const entries = all.map(({ rows: _rows, ...entry }) => entry);
    const cut = await attempt($, "cut", { entries, moment: ours ? memory.moment : "full", cwd: await $.session.cwd() });
    if (!cut) return ours ? { skip: "history is left whole" } : next(e);
    memory.stuck = false;
    const kept = all.slice(cut.keep).filter((entry) => entry.size > 0 || entry.kind === "step");
    return { messages: [{ role: "user", text: cut.frame, toolUses: [] }, ...kept.flatMap((entry) => entry.rows)] };
  });
}
