import { isPatchCommand, responseText } from "../extract.js";
import { saveFromOutput, saveFromReply } from "../pickup.js";
import { noteSession, readSession } from "../session.js";

/** @param {HookCall} call */
export function postToolUse({ event, store, caller }) {
  const { command } = event;
  const mayPatch = isPatchCommand(store.task.spec, command) || command?.includes("state_patch");
  const output = (mayPatch && event.wholeOutput?.()) || responseText(event.response);
  return saveFromOutput(store, caller, command, output);
}

/** @param {HookCall} call */
export function stop({ event, store, caller }) {
  // The turn has run, so what came with its prompt has reached the model.
  const record = readSession(store, caller.session);
  noteSession(store, caller.session, { ...record.offered, offered: undefined }, record);
  return saveFromReply(store, caller, responseText(event.reply));
}
