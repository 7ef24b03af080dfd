import { withLock } from "../folder/lock.js";
import { openStore } from "../state/read.js";
import { unusedTask } from "../task/finish.js";
import { isTaskName, taskExists } from "../task/open.js";
import { readSkillUnlessDamaged, requireSkill } from "../task/skills.js";
import { begunBySubagent, isAtWorkOn } from "./invoke.js";
import { readSession } from "./record.js";
import { resolveStore } from "./resolve.js";

/**
 * Gives a write the state that it reaches: the resolver's, unless a skill was invoked or is named.
 * @template T
 * @param {Project} project
 * @param {Caller} caller
 * @param {JsonObject} args
 * @param {(target: Target) => T} write
 */
export function withTarget(project, caller, args, write) {
  const from = resolveStore(project, caller);
  /** @type {Invocation | undefined} */
  const invoked = caller.session && (readSession(from, caller.session).invoked ?? begunBySubagent(project, caller));
  // A sub-agent has no binding, so its invocation keeps it on the task that it began.
  const task = args.task ?? (caller.agent && !args.skill ? invoked?.task : undefined);
  const store = task || args.agent ? resolveStore(project, caller, { task, agent: args.agent }) : from;
  const exists = taskExists(store.task);
  const isImplied = invoked && (!exists || (!task && !invoked.task));
  const skill = args.skill
    ? requireSkill(project, args.skill)
    : isImplied
      ? readSkillUnlessDamaged(project, invoked.skill)
      : undefined;
  const present = store.task.skill;
  /** @param {Task} begun */
  const under = (begun) => ({
    ...store,
    ...openStore({ ...begun, skill: skill ?? undefined, spec: skill ?? project.ownSpec }, store.agent),
  });

  if (skill === undefined) return write({ store, from, invoked, moves: Boolean(args.task) });
  if (!exists) return write({ store: under(store.task), from, invoked, moves: Boolean(args.task) });
  if (task && skill?.id !== present?.id) {
    throw new Error(
      `task "${task}" is of the skill "${present?.id ?? project.ownSpec.id}"; leave out "skill", or give a new "task" name (nothing was saved)`,
    );
  }
  if (task || (skill ? isAtWorkOn(store.task, skill) : !present))
    return write({ store, from, invoked, moves: Boolean(args.task) });
  // Two sessions that invoke one skill at once must not choose the same name.
  return withLock(project, "tasks/new", () => {
    const { id } = skill ?? project.ownSpec;
    return write({ store: under(unusedTask(project, isTaskName(id) ? id : "task")), from, invoked, moves: true });
  });
}
