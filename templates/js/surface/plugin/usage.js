import { hasState } from "../../state/project.js";
import { recordRequests } from "../../usage/record.js";
import { contextSizeOf, tokensOf } from "../../usage/tokens.js";

/**
 * Records a request that has ended.
 * @param {MainAgent} main
 * @param {RequestNotes} notes its session's, which are used up
 * @param {{tokens?: Partial<Reported>, isAside: boolean, endsTurn: boolean}} ended
 */
export function recordEnded({ task, session }, notes, { tokens, isAside, endsTurn }) {
  const { compacted } = notes;
  const time = tokens?.time ?? notes.sentAt ?? Date.now();
  const spent = tokensOf({ requests: 1, ...tokens });
  // A request that failed or was given up reports nothing.
  const requests = contextSizeOf(spent) > 0 ? [{ ...spent, time, isAside, compacted }] : [];
  notes.sentAt = undefined;
  if (!isAside && requests.length > 0) notes.compacted = undefined;
  const all = [...(notes.early ?? []), ...requests];
  // In a fresh clone nothing may be written, until a patch of this turn makes a state.
  notes.early = hasState(task) || endsTurn ? undefined : all;
  recordRequests(task, session, () => all);
}
