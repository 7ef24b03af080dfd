import { readRecord } from "../folder/read.js";
import { pathToWrite } from "../folder/write.js";
import { reasonOf } from "../lib/json.js";
import { lines } from "../lib/text.js";
import { fieldsText } from "../state/describe.js";
import { isFinalized, openStore } from "../state/read.js";
import { MAIN, openTask, openTasks, tasksText } from "../task/open.js";
import { readSkillUnlessDamaged, skillCalled } from "../task/skills.js";
import { noteSession, readSession } from "./record.js";

const MAX_NAMES = 20;

/**
 * Looks for stateful skills. A damaged one is reported, and hides no other.
 * @template T
 * @param {T[]} candidates
 * @param {(candidate: T) => Skill | undefined} find
 */
function skillsAmong(candidates, find) {
  /** @type {Map<string, Skill>} */
  const skills = new Map();
  let fault = "";
  for (const candidate of [...new Set(candidates)].slice(0, MAX_NAMES)) {
    try {
      const skill = find(candidate);
      if (skill) skills.set(skill.id, skill);
    } catch (error) {
      fault = `That skill keeps no state for now: ${reasonOf(error)}`;
    }
  }
  return { skills: [...skills.values()], fault };
}

/**
 * The stateful skills that a prompt or a call invokes. The first wakes a clone that has no state yet.
 * @param {Project} project
 * @param {SkillSearch} search
 * @param {unknown[]} names
 */
export function invokedSkills(project, search, names) {
  const found = skillsAmong(names, (name) => skillCalled(project, search, String(name)));
  if (found.skills.length > 0) pathToWrite(project, "tasks/any");
  return found;
}

/** @type {(task: Task, skill: {id: string}) => boolean} */
export const isAtWorkOn = (task, skill) => task.skill?.id === skill.id && !isFinalized(openStore(task));

/**
 * The skill whose task a session's next patch begins.
 * @type {(project: Project, record: {invoked?: Invocation}) => Skill | undefined}
 */
export const pendingSkill = (project, { invoked }) =>
  invoked && !invoked.task ? readSkillUnlessDamaged(project, invoked.skill) : undefined;

/**
 * The task that a sub-agent has begun is noted apart from its session's task, which may change while it works.
 * @type {(project: Project, agent: unknown) => [Store, string]}
 */
const subagentRecord = (project, agent) => [openStore(openTask(project, MAIN)), `agent-${agent}`];

/** @type {(project: Project, caller: {agent?: unknown}) => Invocation | undefined} */
export const begunBySubagent = (project, { agent }) =>
  agent ? readSession(...subagentRecord(project, agent)).invoked : undefined;

/** @type {(store: Store, caller: Caller, invoked: Invocation | undefined) => void} */
export function noteBegun(store, { session, agent }, invoked) {
  if (agent) noteSession(...subagentRecord(store.task, agent), { invoked });
  noteSession(store, session, { invoked: agent ? undefined : invoked });
}

/** @param {Skill | undefined} skill */
export const pendingText = (skill) =>
  skill
    ? `The skill "${skill.id}" was invoked, so your next patch begins a task of it, with its fields, unless the call names an existing "task".`
    : "";

/** @type {(project: Project, skill: Skill, tools: ToolNames) => string} */
function briefing(project, skill, { write }) {
  const open = openTasks(project).filter(
    ({ name }) => readRecord(project, `tasks/${name}/task.json`)?.skill === skill.id,
  );
  const initial = JSON.stringify(skill.initialState);
  return lines(
    `A patch can go in the same reply as your next call. Finish with "done": "the result", beside the last patch.`,
    open.length > 0 &&
      `Open tasks of this skill; to go on with one, call ${write} with {"task": NAME}:\n${tasksText(open)}`,
    "Its state has these fields, and none that you were shown elsewhere.",
    fieldsText(skill),
    initial.length <= 1000 && `It begins as ${initial}`,
  );
}

/** @type {(project: Project, skill: Skill, tools: ToolNames) => string} */
const offerText = (project, skill, tools) =>
  `The skill "${skill.id}" keeps a state, which survives compaction. If you follow it, begin its task by calling ${tools.write} with {"skill":"${skill.id}","patch":{...}}. ${briefing(project, skill, tools)}`;

/**
 * Notes that a session has invoked skills, and briefs the model. Its next patch begins a task of the first.
 * @param {Store} store
 * @param {Caller} caller
 * @param {Skill[]} skills
 */
export function invokeSkills(store, { session, tools }, [skill, ...others]) {
  const { task } = store;
  const goesOn = isAtWorkOn(task, skill);
  if (session) noteSession(store, session, { invoked: { skill: skill.id, task: goesOn ? task.name : undefined } });
  const text = goesOn
    ? `You are already on task "${task.name}" of the skill "${skill.id}", and go on with it. For other work of this skill, give your next patch a new "task" name.`
    : `The skill "${skill.id}" keeps a state, which survives compaction. As you follow it, save your progress by calling ${tools.write} with {"patch":{...}}. Your next patch begins its task. ${briefing(task, skill, tools)}`;
  return [session ? text : offerText(task, skill, tools), ...others.map((other) => offerText(task, other, tools))].join(
    "\n\n",
  );
}

/**
 * Reading a skill's file begins nothing, since the model may only be editing it. It is told how to begin.
 * @param {Project} project
 * @param {ToolNames} tools
 * @param {string} call a command, or a path
 * @param {Task} [task] the session's
 */
export function readingText(project, tools, call, task) {
  if (!call.includes("SKILL.md")) return "";
  const { skills, fault } = skillsAmong(
    [...call.matchAll(/(\.\w+)[/\\]+skills[/\\]+([^/\\\s'"]+)/g)],
    ([, dir, name]) => skillCalled(project, { folders: [`${dir}/skills`], byFolderOnly: true }, name),
  );
  const unbegun = skills.filter((skill) => !task || !isAtWorkOn(task, skill));
  return lines(...unbegun.map((skill) => offerText(project, skill, tools)), fault);
}
