import { isObject, REPEATED, typeOf } from "../lib/json.js";

export const TEXT_ARGUMENT = { type: "string" };

// Left open: OpenCode 2 "repairs" input against a closed schema, which drops nulls and hides mistakes. Codex closes one
// that does not say so, and Gemini leaves such a one empty.
export const OPEN_OBJECT = { type: "object", additionalProperties: true };

/**
 * A tool's arguments, for a host that takes additionalProperties out of a schema. Every open object is accepted as JSON
 * text too, so it is declared as that.
 * @type {(properties: JsonObject) => JsonObject}
 */
export const objectsAsText = (properties) =>
  Object.fromEntries(
    Object.entries(properties).map(([name, schema]) => [
      name,
      schema.type === "object" ? { type: "string", description: "A JSON object, written as text." } : schema,
    ]),
  );

/** What the write tool takes on every host, and a state_patch block too. */
export const WRITE_ARGUMENTS = {
  patch: OPEN_OBJECT,
  task: { type: "string", description: "Begins or joins this task, for later calls too." },
  done: { type: "string", description: "The result. Finishes the task." },
  skill: TEXT_ARGUMENT,
};

export const READ_ARGUMENTS = { task: TEXT_ARGUMENT, revision: { type: "integer" } };

/** @param {unknown} value */
const isLeftOut = (value) =>
  value === undefined ||
  value === "" ||
  value === null ||
  value === false ||
  (isObject(value) && Object.keys(value).length === 0);

/**
 * Models fill optional arguments with empty values. A patch is optional only beside another argument.
 * @type {(args: JsonObject) => JsonObject}
 */
export function givenArguments(args) {
  const repeated = Object.keys(args).find((name) => Number.isNaN(args[name]));
  if (repeated) throw new Error(`${repeated} ${REPEATED}`);
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => !isLeftOut(value)));
  return given.task || given.skill || given.done || given.action || args.patch === undefined
    ? given
    : { ...given, patch: args.patch };
}

/** @param {JsonObject} args */
export function checkWriteArguments({ patch, task, done, skill, action }) {
  if ([patch, task, done, skill, action].every((value) => value === undefined)) throw new Error("patch is required");
  if (done !== undefined && done !== true && typeof done !== "string")
    throw new Error(`done must be the result in words, not of type ${typeOf(done)}`);
}
