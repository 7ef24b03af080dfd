import { describeFields } from "./fields.js";

export const HOW_TO_PATCH =
  'Objects merge, null deletes, the rest replaces. Or give a field {"$append":[...] or "a line"}, {"$remove":[...]}, {"$update":[{"where":{},"set":{}}]} or {"$increment":n}.';

/**
 * A spec that an earlier release compiled has no descriptions of its fields.
 * @param {Spec} spec
 */
const fieldsOf = (spec) => spec.compiled?.fields ?? describeFields(spec);

/** @param {Field} field */
const labelOf = ({ name, type, rules = [] }) => `${name} (${[type, ...rules].join(", ")})`;

/** @param {Spec} spec */
export function fieldsText(spec) {
  const lines = fieldsOf(spec).map(
    (field) => `- ${labelOf(field)}${field.description ? `: ${field.description}` : ""}`,
  );
  return lines.length > 0 ? `State fields:\n${lines.join("\n")}` : "";
}

/** @param {Spec} spec */
export const procedureText = (spec) => `Procedure (${spec.name}):\n${spec.instructions}`;

/**
 * The description of a tool that patches.
 * @param {Spec} spec
 */
export const patchToolText = (spec) =>
  `Save progress in the task state, which survives compaction. ${HOW_TO_PATCH} Fields, unless you are shown others: ${fieldsOf(spec).map(labelOf).join(", ") || "see the skill"}.`;
