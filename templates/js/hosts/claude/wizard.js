import { own } from "../../lib/json.js";
import { isUnsafe } from "../../state/storable.js";

/** @param {string} answer */
const itemsOf = (answer) => (answer === "none" ? [] : (answer.replace(/\s*:\s*/g, ":").match(/[^\s,+]+/g) ?? []));

/**
 * Builds the domain config that `skillstate spec new` builds. A question without an answer gets its first option.
 * @param {Wizard} wizard
 * @param {string} name
 * @param {Record<string, string>} answers by question id
 */
export function buildDomain(wizard, name, answers) {
  const given = Object.fromEntries(
    wizard.questions.map(({ id, options }) => [id, answers[id]?.trim() || options[0].label]),
  );
  const template = own(wizard.templates, given.template);
  if (!template) throw new Error(`"${given.template}" is not one of ${Object.keys(wizard.templates).join(", ")}`);
  /** @type {(id: string, least: number) => number} */
  const count = (id, least) => {
    if (/^\d{1,9}$/.test(given[id]) && Number(given[id]) >= least) return Number(given[id]);
    throw new Error(`"${given[id]}" is not a whole number of at least ${least}`);
  };

  /** @type {JsonObject[]} */
  const [properties, initialState] = [{}, {}];
  for (const pair of [template.fields, given.fields, wizard.lastField].flatMap(itemsOf)) {
    const [, field, kind] = /^([^:]*):?(.*)$/.exec(pair) ?? [];
    if (!new RegExp(wizard.fieldPattern).test(field) || isUnsafe(field))
      throw new Error(`"${field}" cannot be a field's name`);
    if (!own(wizard.types, kind))
      throw new Error(`"${pair}" needs one of the types ${Object.keys(wizard.types).join(", ")}`);
    if (Object.hasOwn(properties, field)) throw new Error(`the state already has ${field}`);
    properties[field] = wizard.types[kind].schema;
    initialState[field] = wizard.types[kind].initial;
  }
  const procedure =
    own({ template: template.procedure, generic: wizard.genericProcedure }, given.procedure) ?? given.procedure;
  return {
    name,
    instructions: `${procedure}\n\n${wizard.protocol}`,
    schema: { type: "object", additionalProperties: false, required: Object.keys(properties), properties },
    initialState,
    exemptTools: itemsOf(given["exempt-tools"]),
    windowTurns: count("window-turns", 0),
    maxStateChars: template.maxStateChars,
    maxObservationChars: given["max-observation-chars"] === "none" ? undefined : count("max-observation-chars", 1),
  };
}
