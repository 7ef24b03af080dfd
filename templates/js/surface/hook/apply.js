import { lines } from "../../lib/text.js";
import { isPatchCommand, responseText } from "../../session/find-blocks.js";
import { invokeSkills, readingText } from "../../session/invoke.js";
import { noteSession, readSession } from "../../session/record.js";
import { saveFromOutput, saveFromReply } from "../../session/save-blocks.js";
import { recordTranscripts } from "../../usage/transcripts.js";

/** @param {HookCall} call */
export function postToolUse({ event, store, caller, skills }) {
  // What a skill's tool gives is no command's output.
  if (event.invokes) return { context: skills.length > 0 ? invokeSkills(store, caller, skills) : "" };
  const { command } = event;
  const mayPatch = isPatchCommand(store.task.spec, command) || command?.includes("state_patch");
  const output = (mayPatch && event.wholeOutput?.()) || responseText(event.response);
  const { context, notice } = saveFromOutput(store, caller, command, output);
  return { context: lines(context, readingText(store.task, caller.tools, command ?? "", store.task)), notice };
}

/** @param {HookCall} call */
export function saveClosingPatch({ event, store, caller }) {
  // The turn has run, so what came with its prompt has reached the model.
  const record = readSession(store, caller.session);
  noteSession(store, caller.session, { ...record.offered, offered: undefined }, record);
  return saveFromReply(store, caller, responseText(event.reply));
}

/**
 * The closing patch comes first, since it may begin the task that the turn's requests belong to.
 * @param {HookCall} call
 */
export function stop(call) {
  try {
    return saveClosingPatch(call);
  } finally {
    const moment = { file: call.payload.transcript_path, endsTurn: true };
    recordTranscripts(call.store.task, call.caller.session, call.host.meter, moment);
  }
}
