import fs from "node:fs";
import nodePath from "node:path";
import { cleanName, codeOf, readRecord, readText } from "../files.js";
import { isObject, reasonOf } from "../json.js";

/**
 * @param {Project} project
 * @param {unknown} [agent] names a sub-state
 * @returns {Store}
 */
export function openStore(project, agent) {
  const named = agent !== undefined && agent !== null && agent !== "";
  if (named && (typeof agent !== "string" || !cleanName(agent))) {
    throw new Error(`${JSON.stringify(agent)} is not an agent id; use letters, digits, "_" and "-"`);
  }
  const dir = named ? nodePath.join(project.dir, "agents", cleanName(agent)) : project.dir;
  return { project, dir, file: nodePath.join(dir, "skillstate.json") };
}

/**
 * @param {Store} store
 * @returns {JsonObject | undefined} nothing when there is no state file; an unreadable one throws
 */
export function readState(store) {
  try {
    return unwrapEnvelope(JSON.parse(readText(store.file)));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    const agent = store.dir === store.project.dir ? "" : ` --agent ${nodePath.basename(store.dir)}`;
    throw new Error(
      `${store.file} cannot be read (${reasonOf(error)}), so it is left as it is; repair it, or bring back its last revision with \`skillstate state rollback${agent}\``,
    );
  }
}

/** @param {unknown} saved */
function unwrapEnvelope(saved) {
  if (!isObject(saved)) throw new Error("it is not a JSON object");
  // The oldest files are a bare state, or have only the wrapper.
  if (!Object.hasOwn(saved, "version"))
    return isObject(saved.state) && Object.keys(saved).length === 1 ? saved.state : saved;
  if (saved.version !== 0 && saved.version !== 1)
    throw new Error(`its version is ${JSON.stringify(saved.version)}, and this release reads 1`);
  if (!isObject(saved.state)) throw new Error("its state is not an object");
  return saved.state;
}

/**
 * Until there is a main state, the glue is inert.
 * @param {Project} project
 */
export const hasState = (project) => fs.existsSync(openStore(project).file);

/** @param {Store} store */
export const currentState = (store) => readState(store) ?? store.project.spec.initialState;

/** @param {Store} store */
export const metaFile = (store) => nodePath.join(store.dir, ".session-meta.json");

/** @type {(store: Store) => JsonObject} */
export const readMeta = (store) => readRecord(metaFile(store)) ?? {};

/** @param {Store} store */
export const isFinalized = (store) => ["completed", "failed"].includes(readMeta(store).status);

/**
 * The state file as the model would name it.
 * @param {Store} store
 */
export const shownPath = (store) => nodePath.relative(store.project.root, store.file).replaceAll("\\", "/");
