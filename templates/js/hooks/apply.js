import { isPatchCommand, responseText } from "../extract.js";
import { pickUpOutput, pickUpReply } from "../pickup.js";

/** @param {HookCall} call */
export function postToolUse({ event, store, origin }) {
  const { command } = event;
  const mayPatch = isPatchCommand(store.project.spec, command) || command?.includes("state_patch");
  const output = (mayPatch && event.wholeOutput?.()) || responseText(event.response);
  return pickUpOutput(store, origin, command, output);
}

/** @param {HookCall} call */
export const stop = ({ event, store, origin }) => pickUpReply(store, origin, responseText(event.reply));
