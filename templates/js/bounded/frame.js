import { STATE_LEAD } from "../context.js";
import { fieldsText, HOW_TO_PATCH, procedureText } from "../describe.js";
import { clipMiddle } from "./cut.js";

export const FRAME_MARK = "[SKILL.state frame]";

const LATER_CHARS = 4000;

/**
 * Keeps a user's message for the frames to come. The first is the objective; of the rest, the newest.
 * @param {Bounding} bounding
 * @param {string} text
 */
export function rememberPrompt(bounding, text) {
  if (!bounding.objective) {
    bounding.objective = text;
    return;
  }
  bounding.later = [...bounding.later.filter((earlier) => earlier !== text), text];
  const excess = () => bounding.later.join("").length - LATER_CHARS;
  // A pasted log gives way before a short instruction does.
  while (excess() > 0) {
    const longest = Math.max(...bounding.later.map((message) => message.length));
    const at = bounding.later.findIndex((message) => message.length === longest);
    if (longest > 500) bounding.later[at] = clipMiddle(bounding.later[at], Math.max(400, longest - excess() - 60));
    else bounding.later.shift();
  }
}

/**
 * What a model needs in order to keep the state.
 * @param {Spec} spec
 * @param {string} tool the one that patches
 */
const guideText = (spec, tool) =>
  [procedureText(spec), fieldsText(spec), `Change the state with ${tool}. ${HOW_TO_PATCH}`]
    .filter(Boolean)
    .join("\n\n");

/**
 * What it needs besides, in a bounded session.
 * @param {Spec} spec
 * @param {string} tool
 */
function rulesText(spec, tool) {
  const bounded =
    "History in this session is cut from time to time, and the state takes its place: save what you will need.";
  if (spec.gate !== "exact") return bounded;
  const exempt = spec.exemptTools.length > 0 ? ` These need no announcement: ${spec.exemptTools.join(", ")}.` : "";
  return `${bounded} A tool runs only if your last ${tool} call announced exactly that call, as "action": {"tool": ..., "input": {...}}.${exempt}`;
}

/** @type {(spec: Spec, tool: string, bounded: boolean) => string} */
export const briefingText = (spec, tool, bounded) =>
  bounded ? `${guideText(spec, tool)}\n\n${rulesText(spec, tool)}` : guideText(spec, tool);

/**
 * What takes the place of the history that a cut drops.
 * @param {Spec} spec
 * @param {Bounding} bounding
 * @param {{state: JsonObject, revision: number, task: string, tool: string, cwd: string, history: string}} now
 */
export function frameText(spec, bounding, { state, revision, task, tool, cwd, history }) {
  const blocks = [
    FRAME_MARK,
    `This stands for the earlier history, which is saved as text in ${history}. Search there for anything that the state lacks.`,
    bounding.objective && `Objective:\n${bounding.objective}`,
    bounding.later.length > 0 &&
      `The user's later messages, oldest first:\n${bounding.later.map((text) => `- ${text}`).join("\n")}`,
    briefingText(spec, tool, true),
    task,
    `Working directory: ${cwd}`,
    bounding.pendingAction && `Announced, and not yet run: ${JSON.stringify(bounding.pendingAction)}`,
    `State at revision ${revision}. It has every accepted patch, also those of the steps that follow here.\n${STATE_LEAD}${JSON.stringify(state)}`,
  ];
  return blocks.filter(Boolean).join("\n\n");
}
