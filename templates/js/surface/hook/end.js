import { meterOf } from "../../hosts/index.js";
import { recordTranscripts } from "../../usage/transcripts.js";

/**
 * Records the requests that no stop has followed: an interrupted turn's, and those of a sub-agent that outlived its turn.
 * @param {HookCall} call
 */
export function sessionEnd({ store, caller, host, payload }) {
  recordTranscripts(store.task, caller.session, meterOf(host), { file: payload.transcript_path, endsSession: true });
  return {};
}
