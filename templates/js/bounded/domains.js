import fs from "node:fs";
import nodePath from "node:path";
import { readText } from "../files.js";
import { isObject, own, pathText, reasonOf } from "../json.js";
import { unstorable } from "../state/storable.js";
import { validate } from "../state/validate.js";
import { firstFew } from "../text.js";

const MAX_SPEC_BYTES = 1024 * 1024;

const DOMAIN_MEMBERS =
  "name instructions schema initialState exemptTools windowTurns maxStateChars maxObservationChars description version $schema $comment";

const DOMAIN_DEFAULTS = {
  maxStateChars: 100_000,
  protectedFields: [],
  patchCommands: [],
  injectEveryTool: false,
  bounded: false,
  gate: "exact",
  exemptTools: [],
  historyBudgetChars: 0,
  windowTurns: 1,
  maxHistoryMessages: 3,
};

/**
 * Finds the domain that `start` names: the project's spec, a path, a file under domains/, or a built-in.
 * @param {string} root
 * @param {Spec} projectSpec
 * @param {Domains} domains
 * @param {string} name
 * @returns {Spec}
 */
export function findDomain(root, projectSpec, domains, name) {
  const isPath = /[/\\]|\.json$/.test(name);
  const file = nodePath.resolve(root, isPath ? name : `domains/${name}.json`);
  if ([projectSpec.id, projectSpec.name].includes(name) || file === nodePath.join(root, "skill-spec.json"))
    return projectSpec;
  if (isPath || fs.existsSync(file)) return readDomain(file, name, domains.fileSchema);
  const builtin = own(domains.builtins, name.replace(/^@/, ""));
  if (builtin) return builtin;
  const dir = nodePath.join(root, "domains");
  const files = (fs.existsSync(dir) ? fs.readdirSync(dir) : []).flatMap(
    (entry) => /^(.*)\.json$/.exec(entry)?.[1] ?? [],
  );
  const known = new Set([projectSpec.id, ...Object.keys(domains.builtins), ...files]);
  throw new Error(`unknown domain ${JSON.stringify(name)}; choose from ${[...known].join(", ")}, or give a path`);
}

/**
 * @param {string} file
 * @param {string} name
 * @param {JsonObject} fileSchema
 * @returns {Spec}
 */
function readDomain(file, name, fileSchema) {
  const stat = fs.statSync(file);
  if (!stat.isFile()) throw new Error(`${file} is not a file`);
  if (stat.size > MAX_SPEC_BYTES) throw new Error(`${file}: the spec is over the limit of 1 MiB`);
  /** @param {string} why */
  const needsCli = (why) =>
    new Error(
      `${file}: ${why}. Here a file must be a domain config or a compiled spec; for any other form, run \`skillstate start ${name}\``,
    );
  let config;
  try {
    config = JSON.parse(readText(file));
  } catch (error) {
    throw needsCli(reasonOf(error));
  }
  if (!isObject(config) || !Object.hasOwn(config, "initialState")) throw needsCli("it has no initialState");
  const compiled = ["id", "version", "description", ...Object.keys(DOMAIN_DEFAULTS)].every((key) =>
    Object.hasOwn(config, key),
  );
  const stranger = Object.keys(config).find((key) => !DOMAIN_MEMBERS.split(" ").includes(key));
  if (!compiled && stranger) throw needsCli(`${stranger} is not a member of a domain config`);
  if (isObject(config.schema) && !["type", "properties", "$schema"].some((key) => key in config.schema))
    throw needsCli("its schema is a field map");
  // Only the command line can check that Go reads these as JavaScript does.
  if (!compiled && /"(?:pattern|\$ref)":"|"patternProperties":/.test(JSON.stringify(config.schema) ?? ""))
    throw needsCli("its schema has a pattern or a $ref");

  const faults = domainFaults(config, fileSchema).map(({ path, message }) => `${file}: ${pathText(path)} ${message}`);
  if (faults.length > 0) throw new Error(firstFew(faults).join("\n"));
  const title = config.name.trim();
  /** @type {(value: unknown, fallback: string) => string} */
  const text = (value, fallback) => (typeof value === "string" && value) || fallback;
  return {
    ...DOMAIN_DEFAULTS,
    .../** @type {Spec} */ (config),
    id: config.id ?? title,
    name: title,
    schema: { type: "object", ...config.schema }, // Without a type, Go would take it for a field map.
    version: text(config.version, "1.0.0"),
    description: text(config.description, title),
    instructions: [config.instructions].flat().join("\n").trim(),
  };
}

/**
 * @param {JsonObject} config
 * @param {JsonObject} fileSchema
 * @returns {Fault[]}
 */
function domainFaults(config, fileSchema) {
  const unfit = unstorable(config);
  const faults = unfit.length > 0 ? unfit : validate(fileSchema, config);
  if (unfit.length > 0 || faults.some(({ path }) => path[0] === "schema")) return faults;
  const limit = config.maxStateChars ?? DOMAIN_DEFAULTS.maxStateChars;
  if (JSON.stringify(config.initialState).length > limit)
    faults.push({ path: ["initialState"], message: `is over the limit of ${limit} characters` });
  const misfits = validate(config.schema, config.initialState);
  return [...faults, ...misfits.map((fault) => ({ ...fault, path: ["initialState", ...fault.path] }))];
}
