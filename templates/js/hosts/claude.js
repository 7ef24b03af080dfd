import fs from "node:fs";
import { contextOutput, readCommonEvent } from "../hooks/format.js";

const MAX_SAVED_OUTPUT_BYTES = 16 * 1024 * 1024;

/** @type {HookHost} */
export const CLAUDE = {
  skillFolder: ".claude/skills",
  // The payload's cwd follows the model's cd, even out of the project.
  projectDir: () => process.env.CLAUDE_PROJECT_DIR,
  contextCap: 10_000,
  contextSize: (text) => text.length,
  // This event's plain output goes to the summariser.
  eventsWithoutContext: ["PreCompact"],

  read: (payload) => ({
    ...readCommonEvent(payload),
    // After a non-zero exit the output is in `error`.
    response: payload.tool_response ?? payload.error,
    // stdout is cut at 30,000 characters, and a file has the whole.
    wholeOutput() {
      const file = payload.tool_response?.persistedOutputPath;
      const stat = typeof file === "string" ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
      return stat?.isFile() && stat.size <= MAX_SAVED_OUTPUT_BYTES ? fs.readFileSync(file, "utf8") : undefined;
    },
  }),

  // An answer with the wrong event's name is discarded, and one script serves a call's success and its failure.
  write: (event, answer, payload) =>
    answer.plain ||
    JSON.stringify(contextOutput(payload.hook_event_name === `${event}Failure` ? `${event}Failure` : event, answer)),
};

/** @type {ToolNames} */
export const CLAUDE_TOOLS = {
  update: "mcp__skill-state__skill_state_update",
  // ToolSearch loads the tools that the host defers.
  passesGates: (tool) => /^mcp__skill-?state__|^ToolSearch$/.test(tool),
  patchesWithoutSession: (tool) => tool === "mcp__skillstate__state_patch",
};
