import fs from "node:fs";
import nodePath from "node:path";
import { hasDir, isStateFile, lstat, pathIn, readBytes, readOwnText, readRecord } from "../folder/read.js";
import { cleanName, decodeText } from "../lib/files.js";
import { isObject, reasonOf } from "../lib/json.js";
import { replaceInexact } from "../lib/numbers.js";
import { shorten } from "../lib/text.js";
import { fieldsOf } from "./describe.js";

/**
 * @param {Task} task
 * @param {unknown} [agent] names a sub-state
 * @returns {Store}
 */
export function openStore(task, agent) {
  const named = agent !== undefined && agent !== null && agent !== "";
  // Were an id cleaned, two could name one sub-state.
  if (named && (typeof agent !== "string" || !/^\w[\w-]{0,63}$/.test(agent))) {
    const advice = `use up to 64 letters, digits, "_" and "-", such as "${cleanName(agent) || "reviewer"}"`;
    throw new Error(`${shorten(JSON.stringify(agent))} is not an agent id; ${advice}`);
  }
  const id = named ? String(agent) : "";
  const prefix = task.prefix + (id && `agents/${id}/`);
  return { task, agent: id, prefix, file: [task.dir, ...`${prefix}skillstate.json`.split("/")].join(nodePath.sep) };
}

/** @param {Store} store */
export const stateName = (store) => `${store.prefix}skillstate.json`;

/** @param {Store} store */
export const hasStateFile = (store) => lstat(pathIn(store.task, stateName(store))) !== undefined;

/**
 * Until there is a main state or a task, the generated files do nothing.
 * @param {Project} project
 */
export const hasState = (project) =>
  lstat(pathIn(project, "skillstate.json")) !== undefined || hasDir(project, "tasks/");

/**
 * Where the state is kept. Its file is the only one in the folder that may be a link, and only to a state.
 * @param {Store} store
 * @returns {{folder: Folder, name: string}}
 */
export function homeOfState(store) {
  const path = pathIn(store.task, stateName(store));
  const stat = lstat(path);
  if (stat?.isDirectory()) throw new Error(`${path} is a folder, not a state file; move it away`);
  if (!stat?.isSymbolicLink()) return { folder: store.task, name: stateName(store) };
  if (!isStateFile(path))
    throw new Error(
      `${path} is a link to ${fs.readlinkSync(path)}, which is not a state; repair that file, or delete the link and run \`skillstate state rollback\` (nothing was changed)`,
    );
  const target = fs.realpathSync.native(path);
  const folder = { dir: nodePath.dirname(target), mode: fs.statSync(target).mode & 0o777 };
  return { folder, name: nodePath.basename(target) };
}

/** @param {Store} store */
export function readStateBytes(store) {
  const { folder, name } = homeOfState(store);
  return readBytes(folder, name);
}

/** @param {Store} store */
export function readStateText(store) {
  const { folder, name } = homeOfState(store);
  return readOwnText(folder, name);
}

/**
 * A number that was typed in with more digits than a double holds is read as a string, so that no digit changes.
 * @param {Store} store
 * @returns {JsonObject | undefined} nothing when there is no state file; an unreadable one throws
 */
export function readState(store) {
  if (!hasStateFile(store)) return undefined;
  const text = readStateText(store);
  try {
    // Node marks bytes that are not UTF-8 with this character. Checking every state would slow every hook.
    if (text.includes("\ufffd")) decodeText(readStateBytes(store) ?? new Uint8Array());
    const saved = JSON.parse(replaceInexact(text.trim(), (digits) => `"${digits}"`));
    return renameFields(store.task.spec, unwrapEnvelope(saved));
  } catch (error) {
    const flags = `${store.task.prefix && ` --task ${store.task.name}`}${store.agent && ` --agent ${store.agent}`}`;
    throw new Error(
      `${store.file} cannot be read (${shorten(reasonOf(error))}), so it is left as it is; repair it, or bring back its last revision with \`skillstate state rollback${flags}\``,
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
 * Moves the data of a field that the spec has renamed. The next write stores it so.
 * @type {(spec: Spec, state: JsonObject) => JsonObject}
 */
export function renameFields(spec, state) {
  const fields = fieldsOf(spec);
  const newNames = new Map();
  for (const { name, renamedFrom = [] } of fields) {
    const former = renamedFrom.find(
      (old) => Object.hasOwn(state, old) && !newNames.has(old) && !fields.some((field) => field.name === old),
    );
    if (former !== undefined && !Object.hasOwn(state, name)) newNames.set(former, name);
  }
  return newNames.size === 0
    ? state
    : Object.fromEntries(Object.entries(state).map(([key, value]) => [newNames.get(key) ?? key, value]));
}

/** @param {Store} store */
export const currentState = (store) => readState(store) ?? store.task.spec.initialState;

/** @param {Store} store */
export const metaName = (store) => `${store.prefix}.session-meta.json`;

/** @type {(store: Store) => JsonObject} */
export const readMeta = (store) => readRecord(store.task, metaName(store)) ?? {};

/** @param {string} status */
export const isEnding = (status) => ["completed", "failed", "replaced"].includes(status);

/** @param {Store} store */
export const isFinalized = (store) => isEnding(readMeta(store).status);

/**
 * The state file as the model would name it.
 * @param {Store} store
 */
export const shownPath = (store) => store.file.slice(store.task.root.length + 1).replaceAll("\\", "/");
