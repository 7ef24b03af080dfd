import { writeRecord } from "../folder/write.js";
import { equal } from "../lib/json.js";
import { refuse, unwrapPatch } from "../state/judge.js";
import { currentState, hasState, isFinalized, openStore } from "../state/read.js";
import { lastRevision } from "../state/revisions.js";
import { applyPatch } from "../state/write.js";
import { checkWriteArguments, givenArguments } from "../task/arguments.js";
import { addCheckpoint } from "../task/checkpoints.js";
import { hasKeptCopy } from "../task/finish.js";
import { readTask, taskExists } from "../task/open.js";
import { newRecord, recordTask, reopenTask } from "../task/records.js";
import { bindAndTell, finishAndReturn, followInvocation, withSkillAdvice } from "./after-save.js";
import { holdersOf } from "./holds.js";
import { changedText, choiceText } from "./notices.js";
import { overwrittenFields } from "./overwrites.js";
import { noteSession, readSession, toldSoFar } from "./record.js";
import { withTarget } from "./target.js";

/**
 * The write tool, on every host and for a state_patch block: a patch, and what it does to the session's task.
 * @param {Project} project
 * @param {Caller} caller
 * @param {string} surface
 * @param {JsonObject} given
 * @returns {{store: Store, outcome: Outcome}}
 */
export function savePatch(project, caller, surface, given) {
  const args = givenArguments(given);
  checkWriteArguments(args);
  return withTarget(project, caller, args, (target) => saveTo(target, caller, surface, args));
}

/** @type {(target: Target, caller: Caller, surface: string, args: JsonObject) => ReturnType<typeof savePatch>} */
function saveTo(target, caller, surface, args) {
  const { store } = target;
  const origin = { surface, session: caller.session };
  const patch = unwrapPatch(args.patch === undefined ? {} : args.patch);
  const isEmpty = equal(patch, {});
  const existed = taskExists(store.task);
  if (args.done && isEmpty && isFinalized(store)) {
    const changes = { added: [], updated: [], deleted: [] };
    const notes = [`Task "${store.task.name}" was finished already.`];
    return {
      store,
      outcome: { ok: true, state: currentState(store), changes, warnings: [], revision: lastRevision(store), notes },
    };
  }

  /** @type {string[]} */
  const notes = [];
  const outcome = applyPatch(store, patch, origin, taskRules(store, caller, patch, notes));
  if (!outcome.ok) {
    if (caller.session && hasState(store.task)) noteSession(target.from, caller.session, { refused: true });
    return { store, outcome: existed ? outcome : withSkillAdvice(store.task, outcome) };
  }
  if (isEmpty && existed && !args.task && !args.done && !args.action)
    notes.push('The patch is empty, so it saved nothing. Put the fields to change inside "patch".');
  if (caller.session && !store.agent)
    noteOwnWrite(store, caller, outcome.revision, notes.length > 0 && surface !== "reply");
  followInvocation(target, caller, Boolean(args.done));
  if (args.done) notes.push(finishAndReturn(store, caller, origin, args.done === true ? undefined : args.done));
  else if (target.moves) notes.push(bindAndTell(target, caller, outcome, existed));
  return { store, outcome: { ...outcome, notes: notes.filter(Boolean) } };
}

/**
 * What a task adds to the write path, under the state's lock.
 * @param {Store} store
 * @param {Caller} caller
 * @param {JsonObject} patch
 * @param {string[]} notes gets what the model must be told
 * @returns {WriteRules}
 */
function taskRules(store, caller, patch, notes) {
  const { task } = store;
  const { session } = caller;
  return {
    reopen: reopenTask,
    beginsAnew: (meta) =>
      !store.agent && hasKeptCopy(readTask(task), meta) && holdersOf(store, undefined, meta).length === 0,

    review({ before, after, meta, anew }, lock) {
      const record = session ? readSession(openStore(task), session) : {};
      const holders = store.asked || anew || !session ? [] : holdersOf(store, session, meta);
      const taken =
        holders.length > 0 ? overwrittenFields(store, { before, after, patch }, String(session), holders) : [];
      if (taken.length > 0 && task.spec.exclusive) {
        const message = `was written by another open session, which is working on task "${task.name}"`;
        const advice = `Nothing was saved. ${choiceText(task, caller.tools)} Either way, send the whole patch again.`;
        return { ...refuse(taken.map((field) => ({ path: [field], message }))), advice };
      }
      if (taken.length > 0) {
        const { checkpointId } = addCheckpoint(store, "before-overwrite", lock);
        notes.push(
          `This replaced what another open session wrote in ${taken.join(", ")}. Its state is kept as checkpoint ${checkpointId}. ${choiceText(task, caller.tools)}`,
        );
      }
      const changed = anew ? "" : changedText(store, caller, toldSoFar(record), meta);
      if (changed) notes.push(changed);
      if (anew)
        notes.push(
          `The work before was finished, and is kept as task "${readTask(task).keptAs}". This patch began a new state.`,
        );
      const isFirst = !store.agent && !meta.step && record.prompt && !readTask(task).objective;
      if (task.skill && !taskExists(task)) writeRecord(task, `${task.prefix}skill.json`, task.skill, lock);
      if (anew || !taskExists(task))
        recordTask(
          task,
          { ...newRecord(task, record.prompt), firstRevision: anew ? lastRevision(store) + 1 : undefined },
          lock,
        );
      else if (isFirst) recordTask(task, { ...newRecord(task), ...readTask(task), objective: record.prompt }, lock);
      return undefined;
    },
  };
}

/**
 * Notes where the session's hold can be tested, and that its turn has been to this task.
 * @param {Store} store
 * @param {Caller} caller
 * @param {number} revision
 * @param {boolean} isHeard the session has now heard of all revisions up to that one
 */
function noteOwnWrite(store, { session, server }, revision, isHeard) {
  const record = readSession(store, session);
  const known = toldSoFar(record);
  const told = { ...(known?.task === store.task.name && known), task: store.task.name, revision };
  const turn = { [store.task.name]: revision - 1, ...record.turn };
  const heard = isHeard && { told, offered: record.offered && { ...record.offered, told } };
  noteSession(
    store,
    session,
    { server: server ?? record.server, cleared: undefined, refused: undefined, turn, ...heard },
    record,
  );
}
