import fs from "node:fs";
import { isPatchCommand, responseText } from "../extract.js";
import { pickUpOutput, pickUpReply } from "../pickup.js";

const MAX_SAVED_OUTPUT_BYTES = 16 * 1024 * 1024;

/** @param {HookCall} call */
export function postToolUse({ payload, store, origin }) {
  const given = payload.tool_input?.command;
  const command = Array.isArray(given) ? given.join(" ") : given;
  // After a non-zero exit, Claude Code has the output in `error`.
  let output = responseText(payload.tool_response ?? payload.error);
  // It also cuts stdout at 30,000 characters, and names the file that has the whole.
  const whole = payload.tool_response?.persistedOutputPath;
  if (typeof whole === "string" && (isPatchCommand(store.project.spec, command) || command.includes("state_patch"))) {
    const stat = fs.statSync(whole, { throwIfNoEntry: false });
    if (stat?.isFile() && stat.size <= MAX_SAVED_OUTPUT_BYTES) output = fs.readFileSync(whole, "utf8");
  }
  return pickUpOutput(store, origin, command, output);
}

/** @param {HookCall} call */
export const stop = ({ payload, store, origin }) =>
  pickUpReply(store, origin, responseText(payload.last_assistant_message));
