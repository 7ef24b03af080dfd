import { isObject, own } from "../lib/json.js";
import { ELLIPSIS } from "../lib/text.js";
import { resolveRef } from "./validate.js";

const SHOWN_KEYWORDS =
  "minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties";

/**
 * A schema with what it takes on through $ref and allOf.
 * @param {JsonObject} root
 * @param {unknown} node
 * @returns {JsonObject}
 */
export function flatten(root, node) {
  if (!isObject(node)) return {};
  const parts = [node.$ref && resolveRef(root, node.$ref), ...(node.allOf ?? [])].map((part) => flatten(root, part));
  /** @param {JsonObject[]} objects */
  const firstWins = (objects) => Object.assign({}, ...objects, ...objects.toReversed());
  return { ...firstWins([node, ...parts]), properties: firstWins([node, ...parts].map((part) => part.properties)) };
}

/**
 * The twin of Go's Spec.Fields, for a spec that Go has not described.
 * @param {Spec} spec
 * @returns {Field[]}
 */
export function describeFields({ schema, protectedFields }) {
  const { properties, required = [] } = flatten(schema, schema);
  return Object.entries(properties).map(([name, declared]) => {
    const node = flatten(schema, declared);
    const keywords = SHOWN_KEYWORDS.split(" ").filter((keyword) => own(node, keyword) !== undefined);
    const rules = [
      ...(required.includes(name) ? ["required"] : []),
      ...(protectedFields.includes(name) ? ["shrinks only by $remove"] : []),
      ...keywords.map((keyword) => `${keyword} ${JSON.stringify(node[keyword])}`),
    ];
    const description = (typeof node.description === "string" && node.description) || undefined;
    const former = [node["x-renamed-from"]]
      .flat()
      .filter((key) => typeof key === "string" && !Object.hasOwn(properties, key));
    return {
      name,
      type: typeName(schema, node, 3),
      rules: rules.length > 0 ? rules : undefined,
      description,
      renamedFrom: former.length > 0 ? former : undefined,
      rewritten: node["x-rewritten"] === true || undefined,
    };
  });
}

/** @type {(root: JsonObject, declared: unknown, depth: number) => string} */
function typeName(root, declared, depth) {
  if (depth === 0) return ELLIPSIS;
  const node = flatten(root, declared);
  /** @param {unknown} part */
  const inner = (part) => typeName(root, part, depth - 1);
  /** @param {string} type */
  const contents = (type) => {
    const members = type === "object" ? Object.entries(node.properties ?? {}) : [];
    if (members.length > 0) return ` {${members.map(([name, member]) => `${name}: ${inner(member)}`).join(", ")}}`;
    const part = own({ array: node.items, object: node.additionalProperties }, type);
    return isObject(part) ? ` of ${inner(part)}` : "";
  };
  const values = node.const !== undefined ? [node.const] : node.enum;
  if (values) return values.map((/** @type {unknown} */ value) => JSON.stringify(value)).join(" or ");
  const types = [node.type ?? []].flat().map((type) => type + contents(type));
  return (types.length > 0 ? types : [...(node.anyOf ?? []), ...(node.oneOf ?? [])].map(inner)).join(" or ") || "any";
}
