import fs from "node:fs";
import nodePath from "node:path";
import { compileDomain } from "../compile/domain.js";
import { readText } from "../files.js";
import { own } from "../json.js";

const MAX_SPEC_BYTES = 1024 * 1024;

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
  if (isPath || fs.existsSync(file)) return compileDomain(readDomain(file), domains, file, name);
  const builtin = own(domains.builtins, name.replace(/^@/, ""));
  if (builtin) return builtin;
  const dir = nodePath.join(root, "domains");
  const files = (fs.existsSync(dir) ? fs.readdirSync(dir) : []).flatMap(
    (entry) => /^(.*)\.json$/.exec(entry)?.[1] ?? [],
  );
  const known = new Set([projectSpec.id, ...Object.keys(domains.builtins), ...files]);
  throw new Error(`unknown domain ${JSON.stringify(name)}; choose from ${[...known].join(", ")}, or give a path`);
}

/** @param {string} file */
function readDomain(file) {
  const stat = fs.statSync(file);
  if (!stat.isFile()) throw new Error(`${file} is not a file`);
  if (stat.size > MAX_SPEC_BYTES) throw new Error(`${file}: the spec is over the limit of 1 MiB`);
  try {
    return readText(file);
  } catch {
    throw new Error(`${file} cannot be read as UTF-8; run \`skillstate start\` with it, or save it as UTF-8`);
  }
}
