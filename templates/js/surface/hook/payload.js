/** @param {unknown} value */
const textOrNothing = (value) => (typeof value === "string" ? value : undefined);

/**
 * Reads the payload that several hosts have in common.
 * @param {JsonObject} payload
 * @returns {HookEvent}
 */
export function readCommonEvent(payload) {
  const command = payload.tool_input?.command;
  return {
    cwd: textOrNothing(payload.cwd),
    session: textOrNothing(payload.session_id),
    agent: payload.agent_id,
    source: payload.source,
    prompt: textOrNothing(payload.prompt),
    opensSession: ["startup", "resume", "fork", "clear"].includes(payload.source),
    endsSession: payload.hook_event_name === "SessionEnd",
    command: Array.isArray(command) ? command.join(" ") : textOrNothing(command),
    response: payload.tool_response,
    reply: payload.last_assistant_message,
    wasContinued: Boolean(payload.stop_hook_active),
  };
}

/**
 * The answer that goes with that payload.
 * @param {string} hookEventName
 * @param {HookAnswer} answer
 */
export const contextOutput = (hookEventName, { context, notice }) => ({
  systemMessage: notice || undefined,
  hookSpecificOutput: context ? { hookEventName, additionalContext: context } : undefined,
});
