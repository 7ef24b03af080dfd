import { briefingText } from "../../cuts/frame.js";
import { fingerprint } from "../../lib/fingerprint.js";
import { readBounding } from "../../session/bounding.js";
import { pendingSkill, pendingText } from "../../session/invoke.js";
import { isFinishedFor, taskNews } from "../../session/notices.js";
import { readMeta } from "../../state/read.js";
import { revisionsSince } from "../../state/revisions.js";
import { STATE_LEAD } from "../../state/state-text.js";
import { withProcedure } from "../../task/procedure.js";

/** @type {(main: MainAgent, spec: Spec, bounded: boolean) => string} */
export const guideOf = ({ task, tools }, spec, bounded) =>
  briefingText(withProcedure(task, spec), tools.write, bounded);

/**
 * What the model has not been told yet of its task.
 * @param {MainAgent} main
 * @param {View} view is updated
 * @param {JsonObject} record the session's
 * @param {{state: JsonObject, bounded: boolean, prompted: boolean}} now
 * @returns {{texts: string[], told: Told}}
 */
export function untoldNews(main, view, record, { state, bounded, prompted }) {
  const meta = readMeta(main.store);
  const over = isFinishedFor(main.store, main.session, meta);
  // Without its guide, the model has lost what it was told of its task too.
  const known = view.guide || over ? record.told : { task: record.told?.task, revision: record.told?.revision };
  const { text, told } = taskNews(main.store, main, known, true, meta, state);
  const pending = pendingSkill(main.task, record);
  // The host has given the procedure, and the state of the task that the session is about to leave would only mislead.
  if (pending && record.justInvoked) {
    Object.assign(view, { guide: fingerprint(guideOf(main, pending, bounded)), sent: fingerprint(state) });
    return { texts: [], told };
  }
  return { texts: [over && !pending ? "" : newsOf(main, view, state, { bounded, prompted, pending }), text], told };
}

/**
 * The guide and the state, where they are new. The model's own patches are no news to it until the next prompt.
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
