import fs from "node:fs";
import { contextOutput } from "../../surface/hook/payload.js";
import { CODEX } from "./adapter.js";
import { readContent, readRollout } from "./rollout.js";

/** @type {Record<string, ResetMoment>} */
const CODEX_MOMENTS = {
  UserPromptSubmit: "prompt",
  PreToolUse: "call",
  PostToolUse: "result",
  PostCompact: "reset",
  SessionStart: "start",
  Stop: "stop",
  SubagentStop: "stop",
};

/** @type {CalledResetHost} */
export const CODEX_RESETS = {
  host: CODEX,
  tool: "new_context",
  switchedOff: "Codex was started without `-c features.token_budget.enabled=true`",
  // The window's id changes at a reset, so what follows it in the prompt is sent anew: 4,200 characters, and the
  // reset's call and note beside them.
  costs: { prompt: 45_000, resent: 5_500, stepsApart: 1 },

  read(payload) {
    const file = payload.agent_transcript_path ?? payload.transcript_path;
    return {
      moment: CODEX_MOMENTS[payload.hook_event_name],
      call: { tool: String(payload.tool_name), input: payload.tool_input ?? {} },
      resultSize: readContent(payload.tool_response).size,
      file,
      // A thread that is not saved has none.
      transcript: (compactions) => (fs.existsSync(file ?? "") ? readRollout(file, compactions) : undefined),
    };
  },

  write({ hook_event_name: hookEventName }, { context, notice, denial }) {
    if (!denial) return CODEX.write(hookEventName.replace("Subagent", ""), { context, notice }, {});
    const output = contextOutput(hookEventName, { context, notice });
    const decision = { hookEventName, permissionDecision: "deny", permissionDecisionReason: denial };
    return JSON.stringify({ ...output, hookSpecificOutput: { ...output.hookSpecificOutput, ...decision } });
  },
};
