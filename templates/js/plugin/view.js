import { isBounded, readBounding, readSwitch } from "../bounded/bounding.js";
import { briefingText } from "../bounded/frame.js";
import { checkHistory, makeCut } from "../bounded/steps.js";
import { STATE_LEAD } from "../context.js";
import { fingerprint } from "../fingerprint.js";
import { noteSession, readSession } from "../session.js";
import { pendingSkill, pendingText } from "../skills/invoke.js";
import { withProcedure } from "../skills/procedure.js";
import { currentState, hasState } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { isOverFor, taskNews } from "../tasks/notices.js";

/**
 * The host hands a plugin the whole stored history for each request, and forgets its edits. So the session's record
 * keeps the cut and every note that was added, and each request gets them again, in the same places.
 * @typedef {object} View
 * @property {{keep: string, frame: string, work: string}} [cut] `keep` is the id of the first entry that is sent
 * @property {{after: string, text: string}[]} notes
 * @property {string} [guide] the fingerprint of the guide that was sent, and
 * @property {string} [sent] of the state
 * @property {number} [revision] the newest that the session has heard of, in
 * @property {string} [task]
 */

/**
 * The messages of one request.
 * @param {MainAgent} main
 * @param {Dialect} dialect
 * @param {JsonObject[]} messages
 * @param {string} cwd
 */
export function viewOf(main, dialect, messages, cwd) {
  const { task, store, session } = main;
  if (!hasState(task) || messages.length === 0) return messages;
  const state = currentState(store);
  const bounded = isBounded(task, session);
  const pieces = dialect.read(messages, bounded ? task.spec.maxObservationChars : undefined);
  const record = readSession(store, session);
  /** @type {View} */
  let view = record.view ?? { notes: [] };

  const ids = new Set(pieces.map((piece) => piece.id));
  // After a stop, a compaction or an undo, the model has lost what it was told.
  if ((view.cut && (!bounded || !ids.has(view.cut.keep))) || view.notes.some((note) => !ids.has(note.after)))
    view = { notes: [] };
  let first = Math.max(
    0,
    pieces.findIndex((piece) => piece.id === view.cut?.keep),
  );
  const last = pieces[pieces.length - 1];
  const prompted = pieces.findLast((piece) => !piece.pinned)?.kind === "prompt";

  const keep = bounded ? checkHistory(main, pieces.slice(first), prompted ? "prompt" : "step") : undefined;
  // After a start, a reset or a move to another task, the old frame would speak of the old work.
  const { started, reset } = readSwitch(task);
  const work = `${task.name} ${Math.max(started, reset)}`;
  if (keep !== undefined || (view.cut && view.cut.work !== work)) {
    const cut = makeCut(main, pieces.slice(first), keep ?? 0, cwd);
    first += keep ?? 0;
    view = {
      cut: { keep: pieces[first].id, frame: cut.frame, work },
      notes: [],
      guide: fingerprint(guideOf(main, task.spec, true)),
      sent: fingerprint(cut.state),
    };
  }
  const over = isOverFor(store, session);
  // Without its guide, the model has lost what it was told of its task too.
  const known = view.guide || over ? record.told : { task: record.told?.task, revision: record.told?.revision };
  const about = taskNews(store, main, known, true);
  const pending = pendingSkill(task, record);
  // The host has given the procedure, and the state of the task that the session is about to leave would only mislead.
  const isLeaving = pending && record.justInvoked;
  if (isLeaving) Object.assign(view, { guide: fingerprint(guideOf(main, pending, bounded)), sent: fingerprint(state) });
  const news = [
    isLeaving || (over && !pending) ? "" : newsOf(main, view, state, { bounded, prompted, pending }),
    isLeaving ? "" : about.text,
    record.notice,
  ].filter(Boolean);
  if (news.length > 0) view.notes.push({ after: last.id, text: news.join("\n\n") });
  noteSession(store, session, { view, told: about.told, notice: undefined, justInvoked: undefined });

  const notes = new Map();
  for (const { after, text } of view.notes)
    notes.set(after, [...(notes.get(after) ?? []), dialect.note(text, messages)]);
  const lastWithId = new Map(pieces.map((piece) => [piece.id, piece]));
  return [
    ...(view.cut ? [dialect.note(view.cut.frame, messages)] : []),
    ...pieces.flatMap((piece, i) => {
      if (i < first) return piece.pinned ? piece.messages : [];
      return [...piece.messages, ...((lastWithId.get(piece.id) === piece && notes.get(piece.id)) || [])];
    }),
  ];
}

/** @type {(main: MainAgent, spec: Spec, bounded: boolean) => string} */
const guideOf = ({ task, tools }, spec, bounded) => briefingText(withProcedure(task, spec), tools.write, bounded);

/**
 * What the model has not been told yet. Its own patches are no news to it until the next prompt.
 * @param {MainAgent} main
 * @param {View} view is updated
 * @param {JsonObject} state
 * @param {{bounded: boolean, prompted: boolean, pending?: Skill}} now
 */
function newsOf(main, view, state, { bounded, prompted, pending }) {
  const news = [];
  const guide = guideOf(main, pending ?? main.task.spec, bounded);
  const [newest] = revisionsSince(main.store, view.task === main.task.name ? (view.revision ?? -1) : -1);
  const byOthers = newest !== undefined && newest.session !== main.session;
  const unbriefed = view.guide !== fingerprint(guide);
  if (unbriefed) {
    const objective = bounded && !prompted && readBounding(main.task, main.session).objective;
    news.push(...(objective ? [`Objective:\n${objective}`] : []), guide);
  }
  if (unbriefed || (view.sent !== fingerprint(state) && (prompted || byOthers))) {
    news.push(`${STATE_LEAD}${JSON.stringify(state)}`);
    view.sent = fingerprint(state);
  }
  if (pending && (unbriefed || prompted)) news.push(pendingText(pending));
  Object.assign(view, { guide: fingerprint(guide), task: main.task.name, revision: newest?.revision ?? view.revision });
  return news.join("\n\n");
}
