import { HOW_TO_PATCH } from "../describe.js";
import { reasonOf } from "../json.js";

/**
 * The session's status as the bridge last gave it, and the cut that is under way. A reload or --continue loses these,
 * and nothing that the bridge cannot read from disk again.
 * @type {{status: JsonObject, tool?: JsonObject, interactive: boolean, paused: boolean, cutFailed: boolean, moment?: string, fault?: string}}
 */
export const memory = { status: {}, interactive: false, paused: false, cutFailed: false };

/**
 * Runs one operation in bridge.cjs, and follows what it says of the session.
 * @param {Engine} $
 * @param {string} operation
 * @param {JsonObject} request
 */
export async function bridge($, operation, request = {}) {
  const { stdout, stderr } = await $.process.run(["node", `${$.plugin.root}/bridge.cjs`], {
    stdin: JSON.stringify({ ...request, operation, session: await $.session.id() }),
    env: { CLAUDE_PROJECT_DIR: `${$.plugin.root}/../../..` },
  });
  const { value, status, error } = stdout
    ? JSON.parse(stdout)
    : { error: `bridge.cjs failed: ${stderr.slice(0, 300)}` };
  if (error) throw new Error(error);
  if (status.line !== memory.status.line) $.ui.status(status.line);
  memory.status = status;
  if ((status.bounded || status.waiting) && !memory.tool) {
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
export async function attempt($, operation, request) {
  try {
    return await bridge($, operation, request);
  } catch (error) {
    if (memory.fault !== reasonOf(error)) $.ui.log(`History is left whole: ${reasonOf(error)}`);
    memory.fault = reasonOf(error);
    return undefined;
  }
}
