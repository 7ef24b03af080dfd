import { unlessDamaged } from "../folder/records.js";
import { equal } from "../lib/json.js";
import { lines, shorten } from "../lib/text.js";
import { fieldsText } from "../state/describe.js";
import { adviceOf, judgePatch, unwrapPatch } from "../state/judge.js";
import { hasState } from "../state/project.js";
import { currentState, readHead } from "../state/read.js";
import { lockState, saveHead } from "../state/write.js";
import { checkWriteArguments, givenArguments } from "../task/arguments.js";
import { beginTask } from "../task/begin.js";
import { MAIN, stateOf, taskOfRecord } from "../task/open.js";
import { changeTask, finishTask, hasEnded, reopening, writeState } from "../task/write.js";
import { bindAndTell, finishAndReturn } from "./after-save.js";
import { revisionOf } from "./move.js";
import { overwriteRefusal } from "./overwrites.js";
import { changeSession, readSession } from "./record.js";
import { targetOf } from "./target.js";
import { confirmOffered } from "./tell.js";

/**
 * The write tool, on every host and for a state_patch block. The patch, the task's status and the session's move are
 * one transaction.
 * @param {Project} project
 * @param {Caller} given
 * @param {string} surface
 * @param {JsonObject} sent the arguments; `status` is that of `done`
 * @returns {{task: Task, outcome: Outcome}}
 */
export function savePatch(project, given, surface, sent) {
  const args = givenArguments(sent);
  checkWriteArguments(args);
  args.patch = unwrapPatch(args.patch === undefined ? {} : args.patch);
  // A session whose record is damaged can still save, as a caller with no session does.
  const isDamaged = args.task && !unlessDamaged(() => readSession(project, given));
  const caller = isDamaged ? { ...given, session: undefined, writer: given.session } : given;
  if (!hasState(project)) {
    const { task } = targetOf(project, caller, args);
    const verdict = judgePatch(task.spec, task.spec.initialState, args.patch);
    if (!verdict.ok) return { task, outcome: verdict }; // A refused patch must not create the store.
  }
  return changeSession(project, caller, (session) =>
    saveTo(targetOf(project, caller, args), caller, session, surface, args),
  );
}

/** @type {(target: Target, caller: Caller, session: Session, surface: string, args: JsonObject) => ReturnType<typeof savePatch>} */
function saveTo(target, caller, session, surface, args) {
  const { found } = target;
  const { patch, done } = args;
  const isEmpty = equal(patch, {});
  confirmOffered(session);
  if (done && isEmpty && hasEnded(found)) return { task: found, outcome: finishAgain(found, caller, session, args) };

  const before = lockState(target.task);
  const judged = judgePatch(target.task.spec, before.state, patch);
  const verdict =
    (judged.ok && overwriteRefusal(target.task, caller, session, before, { ...judged, patch, finishes: done })) ||
    judged;
  session.refused = !verdict.ok || undefined;
  if (!verdict.ok) {
    if (before.head) saveHead(target.task, { ...before.head, refused: before.head.refused + 1 });
    return { task: target.task, outcome: judged.ok ? verdict : withSkillAdvice(target.task, verdict) };
  }

  const { prompt: objective } = caller.agent ? readSession(found, { session: caller.session }) : session;
  const opened = openTarget(target, caller, objective);
  const origin = { surface, session: caller.session, writer: caller.writer };
  const { task, revision } = writeState(opened, { ...origin, patch, state: verdict.state }, objective);
  session.turn = { [task.record.id]: revision - 1, ...session.turn };
  const notes = [
    opened.earlier &&
      `The work before was finished, and is kept as task "${opened.earlier}". This patch began a new state.`,
    isEmpty &&
      found.record &&
      !args.task &&
      !done &&
      !args.action &&
      'The patch is empty, so it saved nothing. Put the fields to change inside "patch".',
    done
      ? finishAndReturn(task, caller, session, args)
      : bindAndTell(task, target, caller, session, { ...args, surface }),
  ];
  const name = task.name === MAIN ? undefined : task.name;
  return { task, outcome: { ...verdict, revision, task: name, notes: notes.flatMap((note) => note || []) } };
}

/**
 * Begins the task of a patch that has been accepted, or gives a skill's task the name that the model has chosen.
 * @type {(target: Target, caller: Caller, objective?: string) => Begun & {earlier?: string}}
 */
function openTarget({ task, renames }, { session }, objective) {
  const { record, isNamed, binding } = task;
  if (!record)
    return { ...beginTask(task, { objective, begunBy: task.kind === "skill" ? session : undefined }), isNamed };
  if (!renames) return { ...task, record };
  const renamed = changeTask({ ...task, record }, { name: renames }).record;
  return { ...stateOf(taskOfRecord(task, renamed), task.agent), isNamed, binding };
}

/**
 * A session may correct how it has just finished a task. Any other ending stays.
 * @type {(task: Task, caller: Caller, session: Session, args: JsonObject) => Outcome}
 */
function finishAgain(task, caller, session, { done, status }) {
  const { record, name, agent } = task;
  const revision = revisionOf(task);
  const isOwn =
    record &&
    !agent &&
    caller.session &&
    record.finishedBy === caller.session &&
    Number(session.turn?.[record.id]) < revision;
  const ending = {
    status: ["completed", "failed"].includes(status) ? status : record?.status,
    result: done === true ? record?.result : done,
  };
  const corrects = isOwn && (ending.status !== record.status || ending.result !== record.result);
  if (corrects) finishTask(changeTask({ ...task, record }, reopening(record)), ending, caller.session);
  const stands = (agent ? readHead(task) : record)?.status;
  const note = corrects ? "has that ending now" : `was finished already, as ${stands}, and keeps its result`;
  const changes = { added: [], updated: [], deleted: [] };
  return { ok: true, state: currentState(task), changes, warnings: [], revision, notes: [`Task "${name}" ${note}.`] };
}

/**
 * A refusal of the first patch to a skill's task, which the model may have meant for other work.
 * @type {(task: Task, refusal: Refusal) => Refusal}
 */
function withSkillAdvice({ kind, record, spec, ownSpec }, refusal) {
  if (kind !== "skill" || record?.written) return refusal;
  const other = `For other work, name an existing "task", or add "skill": ${JSON.stringify(ownSpec.id)}.`;
  const about = `This patch was for a task of the skill "${spec.id}". ${other}`;
  return { ...refusal, advice: lines(adviceOf(refusal), about, shorten(fieldsText(spec), 4000)) };
}
