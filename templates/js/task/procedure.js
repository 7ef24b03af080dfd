import fs from "node:fs";
import nodePath from "node:path";
import { fieldsText } from "../state/describe.js";
import { isSkill, readPacked } from "./skills.js";

const MAX_PROCEDURE_BYTES = 60_000;

/** @type {(project: Project, skill: Skill, file?: string) => string} */
const pathInSkill = (project, { id, compiled: { skill } }, file = "") =>
  nodePath.join((skill.pack && readPacked(project, id)?.root) || project.root, skill.folder, file);

/**
 * How the model gets a procedure that is not repeated for it.
 * @type {(project: Project, spec: Spec) => string}
 */
export function procedurePlace(project, spec) {
  if (!isSkill(spec)) return "Read it in the skillstate skill.";
  return spec.compiled.skill.authored
    ? `Read it in ${pathInSkill(project, spec, "SKILL.md")}; its relative paths start from that folder.`
    : `Load the skill "${spec.compiled.skill.calledAs ?? spec.id}" to read it.`;
}

/**
 * A spec as the model is shown it: a skill's has its folder, and the procedure as its file now stands.
 * @type {(project: Project, spec: Spec) => Spec}
 */
export function withProcedure(project, spec) {
  if (!isSkill(spec)) return spec;
  const folder = `Its relative paths start from ${pathInSkill(project, spec)}`;
  if (!spec.compiled.skill.authored) return { ...spec, instructions: `${spec.instructions}\n${folder}` };
  const file = pathInSkill(project, spec, "SKILL.md");
  try {
    const stat = fs.statSync(file);
    if (!stat.isFile() || stat.size > MAX_PROCEDURE_BYTES)
      return { ...spec, instructions: procedurePlace(project, spec) };
    const text = fs.readFileSync(file, "utf8").replace(/\r\n?/g, "\n");
    const body = text.replace(/^\s*---[ \t]*\n(?:[^\n]*\n)*?---[ \t]*(?:\n|$)/, "").trim();
    return { ...spec, instructions: `${body}\n${folder}` };
  } catch {
    return { ...spec, instructions: `${file} is gone, or cannot be read.` };
  }
}

/**
 * What a session needs on a skill's task that it did not begin by invoking the skill.
 * @param {Task} task
 */
export const skillOfTaskText = (task) =>
  isSkill(task.spec)
    ? `It follows the skill "${task.spec.id}". Do you lack its procedure? ${procedurePlace(task, task.spec)}\n${fieldsText(task.spec)}`
    : "";
