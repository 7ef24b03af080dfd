import { isBounded, readBounding, readSwitch } from "../bounded/bounding.js";
import { briefingText } from "../bounded/frame.js";
import { saveHistory } from "../bounded/history.js";
import { makeCut, reviewHistory } from "../bounded/steps.js";
import { STATE_LEAD } from "../context.js";
import { fingerprint } from "../fingerprint.js";
import { reasonOf } from "../json.js";
import { noteSession, readSession } from "../session.js";
import { pendingSkill, pendingText } from "../skills/invoke.js";
import { withProcedure } from "../skills/procedure.js";
import { currentState, hasState } from "../state/read.js";
import { revisionsSince } from "../state/revisions.js";
import { isOverFor, taskNews } from "../tasks/notices.js";
import { lines } from "../text.js";

/**
 * The host hands a plugin the whole stored history for each request, and forgets its edits. So the session's record
 * keeps the cut and every note that was added, and each request gets them again, in the same places.
 * @typedef {object} View
 * @property {Cut} [cut]
 * @property {{after: string, text: string}[]} notes
 * @property {string} [guide] the fingerprint of the guide that was sent, and
 * @property {string} [sent] of the state
 * @property {number} [revision] the newest that the session has heard of, in
 * @property {string} [task]
 */

/**
 * @typedef {object} Cut
 * @property {string} keep the id of the first piece that is sent,
 * @property {number} at its place, and
 * @property {string} print the fingerprint of its text
 * @property {string} [quote] that of the last step that was dropped
 * @property {string} frame
 * @property {string} work what the frame was written for
 */

/** The reminders that outlast a cut, together. */
const REMINDER_CHARS = 8000;

/**
 * Where the history begins that a cut keeps, or -1. A fork's messages have new ids, in the same places.
 * @type {(pieces: Piece[], cut: Cut) => number}
 */
function startOfKept(pieces, { keep, at, print }) {
  const byId = pieces.findIndex((piece) => piece.id === keep);
  return byId < 0 && pieces[at] && fingerprint(pieces[at].text) === print ? at : byId;
}

/**
 * What the dropped pieces said that still holds. It is worked out for each request, as a mode may end at any time.
 * @type {(pieces: Piece[], first: number) => string}
 */
function remindersText(pieces, first) {
  const newestFirst = new Set(
    pieces
      .slice(0, first)
      .flatMap((piece) => piece.reminders ?? [])
      .reverse(),
  );
  let room = REMINDER_CHARS;
  const kept = [];
  for (const text of newestFirst) {
    if (text.length > room) continue;
    room -= text.length;
    kept.unshift(text);
  }
  const moded = pieces.findLastIndex((piece) => piece.mode);
  return lines(
    newestFirst.size > 0 && "You were also told this in the earlier history, oldest first:",
    ...kept,
    kept.length < newestFirst.size && "(Older or longer notes are only in the saved history.)",
    moded < first && pieces[moded]?.mode,
  );
}

/** @type {(view: View, pieces: Piece[], first: number, note: (text: string) => JsonObject) => JsonObject[]} */
function messagesOf(view, pieces, first, note) {
  const lastWithId = new Map(pieces.map((piece) => [piece.id, piece]));
  return [
    ...(view.cut ? [view.cut.frame, remindersText(pieces, first)].filter(Boolean).map(note) : []),
    ...pieces.flatMap((piece, i) => {
      if (i < first) return piece.pinned ? piece.messages : [];
      const notes = view.notes.filter(({ after }) => lastWithId.get(after) === piece);
      return [...piece.messages, ...notes.map(({ text }) => note(text))];
    }),
  ];
}

/**
 * The messages that the host's own compaction is to summarize, which may be only the older ones.
 * @type {(main: MainAgent, dialect: Dialect, messages: JsonObject[]) => JsonObject[] | undefined} nothing, with no cut
 */
export function summaryViewOf({ task, store, session }, dialect, messages) {
  const { view } = readSession(store, session);
  if (!view?.cut || !isBounded(task, session)) return undefined;
  const pieces = dialect.read(messages, task.spec.maxObservationChars, view.cut.quote);
  const first = view.cut.at === 0 ? 0 : startOfKept(pieces, view.cut);
  return messagesOf(view, pieces, first < 0 ? pieces.length : first, (text) => dialect.note(text, messages));
}

/**
 * Saves the whole text of the pieces that are clipped for the first time.
 * @type {(main: MainAgent, pieces: Piece[], savedThrough?: string) => string | undefined} the folder, if there were any
 */
function saveClipped({ task, session }, pieces, savedThrough) {
  const clipped = pieces.filter((piece) => piece.clipped);
  const unsaved = clipped.slice(clipped.findIndex((piece) => piece.id === savedThrough) + 1);
  const folder = unsaved.length > 0 ? saveHistory(task, session, unsaved) : undefined;
  for (const piece of clipped) piece.saved = true;
  return folder;
}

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
  const record = readSession(store, session);
  /** @type {View} */
  let view = record.view ?? { notes: [] };
  /** @param {number} [limit] */
  const read = (limit) => dialect.read(messages, limit, bounded ? view.cut?.quote : undefined);
  let pieces = read(bounded ? task.spec.maxObservationChars : undefined);
  let fault;
  let clips;
  try {
    clips = saveClipped(main, pieces, record.savedThrough);
  } catch (error) {
    [pieces, fault] = [read(), reasonOf(error)];
  }

  const ids = new Set(pieces.map((piece) => piece.id));
  const found = view.cut && bounded ? startOfKept(pieces, view.cut) : -1;
  // After a stop, a fork, a compaction or an undo, the model has lost what it was told.
  const hasLost = (view.cut && found < 0) || view.notes.some((note) => !ids.has(note.after));
  const staysCut = found >= 0 || (bounded && pieces.some((piece) => piece.summary));
  if (hasLost) view = { notes: [], cut: staysCut && view.cut ? { ...view.cut, work: "" } : undefined };
  let first = Math.max(0, found);
  const last = pieces[pieces.length - 1];
  const prompted = pieces.findLast((piece) => piece.kind !== "other")?.kind === "prompt";

  const { keep, note } = bounded ? reviewHistory(main, pieces.slice(first), prompted ? "prompt" : "step") : {};
  // After a start, a reset or a move to another task, the old frame would speak of the old work.
  const { started, reset } = readSwitch(task);
  const work = `${task.name} ${Math.max(started, reset)}`;
  try {
    if (keep !== undefined || (view.cut && view.cut.work !== work)) {
      const cut = makeCut(main, pieces.slice(first), keep ?? 0, cwd);
      first += keep ?? 0;
      const quote = pieces.slice(0, first).findLast((piece) => piece.quote)?.quote ?? view.cut?.quote;
      view = {
        cut: { keep: "", at: 0, print: "", quote, frame: cut.frame, work },
        notes: [],
        guide: fingerprint(guideOf(main, task.spec, true)),
        sent: fingerprint(cut.state),
      };
    }
  } catch (error) {
    fault = reasonOf(error);
  }
  if (view.cut) Object.assign(view.cut, { keep: pieces[first].id, at: first, print: fingerprint(pieces[first].text) });
  const once = [
    fault && `skillstate: ${fault}. History is left whole.`,
    clips && !view.cut && `Truncated observations are saved whole in ${clips}`,
  ].filter((text) => text && !view.notes.some((earlier) => earlier.text.includes(text)));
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
    ...once,
    note,
  ].filter(Boolean);
  if (news.length > 0) view.notes.push({ after: last.id, text: news.join("\n\n") });
  const savedThrough = pieces.findLast((piece) => piece.saved)?.id ?? record.savedThrough;
  noteSession(store, session, { view, savedThrough, told: about.told, notice: undefined, justInvoked: undefined });
  return messagesOf(view, pieces, first, (text) => dialect.note(text, messages));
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
