import { recordTranscripts } from "../../usage/transcripts.js";

/**
 * Records the requests that no stop has followed: an interrupted turn's, and those of a sub-agent that outlived its turn.
 * @param {HookCall} call
 */
export function sessionEnd({ task, caller, host, payload }) {
  recordTranscripts(task, caller.session, host.meter, { file: payload.transcript_path, endsSession: true });
  return {};
}
