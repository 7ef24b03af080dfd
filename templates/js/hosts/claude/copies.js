import { reasonOf } from "../../lib/json.js";
import { COMMAND_LIST } from "../../surface/plugin/commands.js";
import { copy } from "./client.js";

/**
 * The host gives a command to the first plugin that asks. That copy bounds the process's sessions, whatever their skills.
 * @param {Engine} $
 */
export async function claimCommand($) {
  try {
    await $.command.register({
      name: "skill-state",
      description: `Bound this session's history: ${COMMAND_LIST}, new <name>`,
    });
    copy.standsBy = false;
  } catch (error) {
    if (!/registered it already/.test(reasonOf(error))) throw error; // Its words in 2.1.358.
    copy.standsBy = true;
  }
}
