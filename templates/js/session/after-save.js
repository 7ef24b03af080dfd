import { lines, shorten } from "../lib/text.js";
import { fieldsText } from "../state/describe.js";
import { adviceOf } from "../state/judge.js";
import { currentState, openStore } from "../state/read.js";
import { STATE_LEAD } from "../state/state-text.js";
import { finishState } from "../task/finish.js";
import { skillOfTaskText } from "../task/procedure.js";
import { noteBegun } from "./invoke.js";
import { enterTask, leaveTask } from "./move.js";
import { objectiveText } from "./notices.js";

/**
 * A refusal of the patch that would have begun a task.
 * @type {(task: Task, refusal: Refusal) => Refusal}
 */
export function withSkillAdvice({ skill, ownSpec }, refusal) {
  if (!skill) return refusal;
  const other = `For other work, name an existing "task", or add "skill": ${JSON.stringify(ownSpec.id)}.`;
  const about = `This patch would have begun a task of the skill "${skill.id}". ${other}`;
  return { ...refusal, advice: lines(adviceOf(refusal), about, shorten(fieldsText(skill), 4000)) };
}

/**
 * An invocation lasts while the session's patches go to an open task of that skill.
 * @type {(target: Target, caller: Caller, isDone: boolean) => void}
 */
export function followInvocation({ store: { task }, from, invoked, moves }, caller, isDone) {
  const skill = task.skill?.id;
  const lasts = skill && !isDone && (invoked?.skill === skill || (caller.agent && moves));
  if (caller.session && (invoked || lasts)) noteBegun(from, caller, lasts ? { skill, task: task.name } : undefined);
}

/**
 * Binds the session to the task that it has written, and says so.
 * @type {(target: Target, caller: Caller, outcome: Acceptance & {revision: number}, existed: boolean) => string}
 */
export function bindAndTell({ store: { task, agent }, invoked }, caller, { state, revision }, existed) {
  const { session } = caller;
  if (!session) return `This call names no session, so give "task": "${task.name}" in each call.`;
  if (caller.agent) return task.skill ? `Your patches go to your own sub-state of task "${task.name}".` : "";
  if (!enterTask(task, session, agent ? undefined : revision - 1)) return "";
  const now = `You are now on ${existed ? "the existing" : "the new"} task "${task.name}", and later calls go to it.`;
  const guide = invoked?.skill !== task.skill?.id && skillOfTaskText(task);
  return existed ? lines(now, objectiveText(task), guide, STATE_LEAD + JSON.stringify(state)) : now;
}

/**
 * Finishes the task that a session has written, and returns it to the one that it came from.
 * @type {(store: Store, caller: Caller, origin: Origin, result: string | undefined) => string}
 */
export function finishAndReturn(store, { session }, origin, result) {
  const { keptAs } = finishState(store, { status: "completed", result }, origin);
  if (store.agent) return "This sub-state is finished. The task itself goes on.";
  const finished = `Task "${store.task.name}" is finished${keptAs ? `, and kept as "${keptAs}"` : ""}.`;
  const next = session ? leaveTask(store.task, session) : store.task;
  if (next.name === store.task.name) return finished;
  const back = `${finished} You are back on task "${next.name}"; other work needs a new "task" name.`;
  return next.skill
    ? lines(back, skillOfTaskText(next), STATE_LEAD + JSON.stringify(currentState(openStore(next))))
    : back;
}
