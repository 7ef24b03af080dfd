import { fileIn, namesIn, readRecord } from "../folder/read.js";
import { firstFew, shorten } from "../lib/text.js";
import { isSkill, readSkillUnlessDamaged } from "./skills.js";

export const MAIN = "main";

const TASKS_NAMED = 5;

/**
 * One case, and none of Windows's devices, so that two names never share a folder.
 * @type {(name: unknown) => name is string}
 */
export const isTaskName = (name) =>
  typeof name === "string" &&
  /^[a-z0-9][a-z0-9_-]{0,63}$/.test(name) &&
  !/^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(name);

/**
 * A task need not exist yet: its first write creates it.
 * @param {Project} project
 * @param {unknown} name
 * @returns {Task}
 */
export function openTask(project, name) {
  if (!isTaskName(name)) {
    throw new Error(
      `${shorten(JSON.stringify(name), 100)} is not a task's name; use up to 64 lower-case letters, digits, "_" and "-", such as "fix-css"`,
    );
  }
  const prefix = name === MAIN ? "" : `tasks/${name}/`;
  const skill = prefix ? skillOfTask(project, name) : undefined;
  const spec = readRecord(project, `${prefix}domain.json`) ?? skill ?? project.ownSpec;
  return { ...project, name, prefix, spec, skill };
}

/**
 * The task's own copy of its skill serves when the project's is gone or damaged.
 * @type {(project: Project, name: string) => Skill | undefined}
 */
function skillOfTask(project, name) {
  const copy = readRecord(project, `tasks/${name}/skill.json`);
  if (!copy && !fileIn(project, `tasks/${name}/skill.json`)) return undefined;
  const id = String(copy?.id ?? readRecord(project, `tasks/${name}/task.json`)?.skill);
  const skill = readSkillUnlessDamaged(project, id) ?? copy;
  if (isSkill(skill)) return skill;
  throw new Error(
    `the skill.json of task "${name}" is damaged; repair it, or add the skill "${shorten(id, 100)}" again`,
  );
}

/** @param {Task} task */
export const taskFile = (task) => `${task.prefix}task.json`;

/** @param {Task} task */
export const usageFile = (task) => `${task.prefix}usage.json`;

/** @param {Task} task */
export const taskExists = (task) => task.name === MAIN || fileIn(task, taskFile(task)) !== undefined;

/** @type {(task: Task) => TaskRecord} */
export const readTask = (task) => readRecord(task, taskFile(task)) ?? {};

/**
 * The tasks that were opened last and are not finished, newest first. Reading it costs the same for any number of tasks.
 * @param {Project} project
 * @returns {{name: string, about: string}[]}
 */
export function openTasks(project) {
  const open = readRecord(project, "tasks.json")?.open;
  return Array.isArray(open) ? open.filter((entry) => isTaskName(entry?.name)) : [];
}

/** @param {{name: string, about: string}[]} entries of openTasks */
export const tasksText = (entries) =>
  entries
    .slice(0, TASKS_NAMED)
    .map(({ name, about }) => `- ${name}${about ? `: ${shorten(String(about), 100)}` : ""}`)
    .join("\n");

/** @param {Task} task */
export function requireTask(task) {
  if (taskExists(task)) return task;
  const open = openTasks(task).map((entry) => entry.name);
  const known = new Set([MAIN, ...open, ...namesIn(task, "tasks/").filter(isTaskName)]);
  throw new Error(`no task "${task.name}"; there are: ${firstFew([...known]).join(", ")}`);
}
