import { isObject } from "./json.js";
import { resolveRef } from "./state/validate.js";

export const HOW_TO_PATCH =
  'Objects merge, null deletes, anything else replaces. To keep what is there, give a field {"$append":[...]}, {"$remove":[...]} or {"$increment":n}.';

/**
 * A schema with what it takes on through $ref and allOf.
 * @param {JsonObject} root
 * @param {unknown} node
 * @returns {JsonObject}
 */
function flatten(root, node) {
  if (!isObject(node)) return {};
  const parts = [node.$ref && resolveRef(root, node.$ref), ...(node.allOf ?? [])].map((part) => flatten(root, part));
  const properties = Object.assign({}, ...parts.map((part) => part.properties), node.properties);
  return Object.assign({}, ...parts, node, { properties });
}

/**
 * @param {JsonObject} root
 * @param {unknown} declared
 * @param {number} depth
 * @returns {string}
 */
function shapeOf(root, declared, depth) {
  const node = flatten(root, declared);
  /** @param {unknown} part */
  const inner = (part) => (depth > 0 ? shapeOf(root, part, depth - 1) : "…");
  const members = Object.entries(node.properties ?? {}).map(([name, member]) => `${name}: ${inner(member)}`);
  if (node.enum) return node.enum.map((/** @type {unknown} */ value) => JSON.stringify(value)).join(" or ");
  if (members.length > 0) return `{${members.join(", ")}}`;
  if (node.type === "array" && node.items) return `array of ${inner(node.items)}`;
  return [node.type ?? (node.anyOf ?? node.oneOf)?.map(inner) ?? "any"].flat().join(" or ");
}

/**
 * The spec's top-level fields, each as `name (type)`.
 * @param {Spec} spec
 */
export function fieldsOf(spec) {
  const fields = Object.entries(flatten(spec.schema, spec.schema).properties);
  return fields.map(([name, field]) => ({
    name,
    label: `${name} (${shapeOf(spec.schema, field, 2)})`,
    description: flatten(spec.schema, field).description,
  }));
}

/** @param {Spec} spec */
export function fieldsText(spec) {
  const lines = fieldsOf(spec).map(({ label, description }) => `- ${label}${description ? `: ${description}` : ""}`);
  return lines.length > 0 ? `State fields:\n${lines.join("\n")}` : "";
}

/** @param {Spec} spec */
export const procedureText = (spec) => `Procedure (${spec.name}):\n${spec.instructions}`;

/**
 * The description of a tool that patches.
 * @param {Spec} spec
 */
export function patchToolText(spec) {
  const labels = fieldsOf(spec).map((field) => field.label);
  return `Save progress in the task state, which survives compaction. ${HOW_TO_PATCH} Fields: ${labels.join(", ") || "see the skill"}.`;
}
