// All that the scripts know of what earlier releases stored. internal/migrate is its twin, and
// docs/reference/storage.md has the steps.

import fs from "node:fs";
import { fileIn, isStateFile, lstat, namesIn, pathIn, readRecord } from "../folder/read.js";
import { peekRecord, putRecord, RECORD_VERSION, storedNames, storedText } from "../folder/records.js";
import { put, transact, transactionOf } from "../folder/transaction.js";
import { pathToWrite, prepareFolder, removeFile, shareDir, TEMP_SUFFIX, writeText } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { equal, isObject } from "../lib/json.js";
import { newBounding } from "../session/bounding.js";
import { sessionFile } from "../session/record.js";
import { changesOf } from "../state/judge.js";
import { STATE_FILE, stateIfReadable } from "../state/main-file.js";
import { addRevision } from "../state/revisions.js";
import { saveHead } from "../state/write.js";
import { freeName, isTaken, newTaskId, saveSpec } from "../task/begin.js";
import { changeIndex, readIndex, saveRecord } from "../task/index.js";
import { blankTask, isTaskName, MAIN, nameFile } from "../task/open.js";

const OLD_NAMES =
  /^(?:agents|bindings|checkpoints|packed|processes|revisions|runs|sessions|tasks|(?:tasks?|domain|bounded|claims|usage|\.session-meta|\.diff-baseline)\.json)$/;

const STAGE = "migrating.";

/**
 * Files in the place of these folders stop a host that still runs an earlier release's scripts. Those no longer find
 * their session's task, and would write its patches to `main`.
 */
const BARRIERS = ["agents", "revisions", "tasks"];

const BARRIER_TEXT = "The tasks have moved. Run `skillstate init`, and restart your agent.\n";

/**
 * A task as an earlier release left it: what the names of its files begin with, and what they say.
 * @typedef {{name: string, from: string, record: JsonObject, meta: JsonObject, bounded: JsonObject, id: string, spec: Spec}} OldTask
 */

/**
 * Moves what is stored in the checkout's state folder, and does not belong there, to the store.
 * @param {Project} project
 */
export function migrate(project) {
  const { folder, store } = project;
  const isOld = (/** @type {string} */ name) =>
    (OLD_NAMES.test(name) || name.startsWith(STAGE) || (name === "store" && !store.within)) &&
    !(BARRIERS.includes(name) && fileIn(folder, name)) &&
    !lstat(pathIn(folder, name))?.isSymbolicLink();
  if (!namesIn(folder, "").some(isOld)) return;
  if (!fs.existsSync(store.dir)) shareAsFolder(project);
  transact(store, () => {
    const names = namesIn(folder, "").filter(isOld);
    if (names.length === 0) return;
    const stage = names.find((name) => name.startsWith(STAGE)) ?? STAGE + newTaskId();
    if (readIndex(project).migrated !== stage) {
      for (const name of names.filter(
        (other) => !other.startsWith(STAGE) && !lstat(pathIn(folder, `${stage}/${other}`)),
      ))
        fs.renameSync(pathIn(folder, name), pathToWrite(folder, `${stage}/${name}`));
      adoptStore(project, { dir: pathIn(folder, `${stage}/store/`), checked: true });
      convertAll(project, `${stage}/`);
      changeIndex(project, { migrated: stage });
    }
    transactionOf(store).afterCommit.push(() => clearStage(folder, stage));
  });
}

/**
 * A state that a group shares stays so.
 * @param {Project} project
 */
function shareAsFolder({ folder, store }) {
  prepareFolder(store);
  store.mode = prepareFolder(folder);
  shareDir(store.dir, store.mode);
}

/** @type {(project: Project, stage: string) => void} */
function convertAll(project, stage) {
  const { folder, store } = project;
  const named = namesIn(folder, `${stage}tasks/`)
    .filter(
      (name) => isTaskName(name) && name !== MAIN && lstat(pathIn(folder, `${stage}tasks/${name}`))?.isDirectory(),
    )
    .filter((name) => ["task.json", STATE_FILE].some((file) => lstat(pathIn(folder, `${stage}tasks/${name}/${file}`))))
    .sort()
    .map((name) => readOldTask(project, name, `${stage}tasks/${name}/`));
  const main = readOldTask(project, MAIN, stage);
  // Once the store has a main, these alone are only what an earlier release has left on its way to a barrier.
  const records = peekRecord(store, nameFile(project, MAIN))
    ? []
    : ["task.json", "usage.json", "bounded.json", ".session-meta.json"];
  const hasMain = ["agents", "checkpoints", "domain.json", "revisions", ...records].some((name) =>
    lstat(pathIn(folder, stage + name)),
  );
  const copy = named.find(
    ({ name, meta }) => name === main.record.keptAs && meta.finishedAt && meta.finishedAt === main.meta.finishedAt,
  );
  const tasks = [...named.filter((task) => task !== copy), ...(hasMain ? [main] : [])];
  // The index lists the newest first.
  for (const task of tasks.toSorted(
    (a, b) => Number(a === main && !copy) - Number(b === main && !copy) || ageOrder(a, b),
  ))
    convertTask(project, task, task === main ? copy : undefined);
  if (copy) tasks.push({ ...copy, id: main.id });
  convertSessions(project, stage, tasks);
  for (const name of namesIn(folder, `${stage}packed/`)) {
    const packed = readRecord(folder, `${stage}packed/${name}`);
    if (packed && /^[\w-]+\.json$/.test(name)) put(store, `packed/${name}`, packed);
  }
}

/** @type {(a: OldTask, b: OldTask) => number} */
const ageOrder = (a, b) => Date.parse(a.record.createdAt) - Date.parse(b.record.createdAt) || 0;

/** @type {(project: Project, name: string, from: string) => OldTask} */
function readOldTask({ folder, ownSpec }, name, from) {
  /** @param {string} file */
  const read = (file) => readRecord(folder, from + file) ?? {};
  const copy = [read("domain.json"), read("skill.json")].find((spec) => isObject(spec.initialState));
  const files = { record: read("task.json"), meta: read(".session-meta.json"), bounded: read("bounded.json") };
  return { name, from, ...files, id: newTaskId(), spec: copy ?? ownSpec };
}

/**
 * @param {Project} project
 * @param {OldTask} old
 * @param {OldTask} [copy] the one that was kept of a finished `main`, which has its name and its usage
 */
function convertTask(project, old, copy) {
  const { folder, store, ownSpec } = project;
  const { from, record, meta, bounded, id, spec } = old;
  const isMain = old.name === MAIN;
  const slot = { ...blankTask(project, old.name, spec), prefix: `tasks/${id}/` };
  const head = convertState(folder, from, slot, isMain ? STATE_FILE : from + STATE_FILE, record.firstRevision);
  saveHead(slot, { ...head, filed: isMain ? head.revision : undefined });
  const agents = namesIn(folder, `${from}agents/`).filter(
    (agent) => agent === cleanName(agent) && lstat(pathIn(folder, `${from}agents/${agent}`))?.isDirectory(),
  );
  for (const agent of agents) {
    const [sub, own] = [{ ...slot, prefix: `${slot.prefix}agents/${agent}/` }, `${from}agents/${agent}/`];
    const { status, result } = readRecord(folder, `${own}.session-meta.json`) ?? {};
    saveHead(sub, {
      ...convertState(folder, own, sub, own + STATE_FILE),
      status: status === "running" ? undefined : status,
      result,
    });
  }

  const isFinished = ["completed", "failed", "replaced"].includes(meta.status);
  const name = copy?.name ?? old.name;
  const isDomain = spec !== ownSpec && equal(spec, readRecord(folder, `${from}domain.json`));
  const written =
    head.revision > 0 || agents.length > 0 || isFinished || !equal(head.state, spec.initialState) || undefined;
  const next =
    bounded.active && !bounded.session && bounded.serial > 0 ? (bounded.previous ? "resume" : "start") : undefined;
  saveRecord(project, {
    id,
    name: name === MAIN || isTaken(project, name) ? freeName(project, name) : name,
    skill: spec.id,
    kind: isDomain ? "domain" : spec === ownSpec ? "project" : "skill",
    source: isDomain ? bounded.source : undefined,
    objective: record.objective || (isMain && record.firstRevision === undefined && objectiveOfRuns(folder, old)) || "",
    createdAt: record.createdAt ?? meta.startedAt ?? head.updatedAt,
    status: isFinished ? meta.status : "open",
    ...(isFinished && { result: meta.result, finishedAt: meta.finishedAt }),
    earlierResults: record.earlierResults,
    written,
    listed: written || !isMain || undefined,
    bounding: bounded.serial && {
      next,
      paused: bounded.paused || undefined,
      session: bounded.session ?? bounded.previous ?? undefined,
    },
  });
  if (isMain) putRecord(store, nameFile(project, MAIN), { id });
  if (spec !== ownSpec) saveSpec(project, id, spec);
  const [usage, later] = [copy, old].flatMap((task) => (task && readRecord(folder, `${task.from}usage.json`)) ?? []);
  if (usage) put(store, `tasks/${id}/usage.json`, convertUsage(usage, later));
}

/**
 * Converts the log and the checkpoints of one state, and gives its head.
 * @param {Folder} folder
 * @param {string} from
 * @param {Slot} slot
 * @param {string} file the state's
 * @param {number} first the revisions before it are of earlier work, which has a task of its own
 * @returns {Head}
 */
function convertState(folder, from, slot, file, first = 0) {
  const numbers = namesIn(folder, `${from}revisions/`).flatMap((name) =>
    /^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : [],
  );
  /** @type {Head | undefined} */
  let head;
  for (const revision of numbers.filter((number) => number >= first).sort((a, b) => a - b)) {
    const saved = readRecord(folder, `${from}revisions/${revision}.json`);
    if (isObject(saved?.state)) head = addRevision(slot, head, { ...saved, revision });
  }
  const path = pathIn(folder, file);
  const linked =
    lstat(path)?.isSymbolicLink() && isStateFile(path) && JSON.parse(fs.readFileSync(path, "utf8").trim()).state;
  const state = linked || stateIfReadable(folder, file) || head?.state || slot.spec.initialState;
  if (!head || !equal(state, head.state))
    head = addRevision(slot, head, { surface: head ? "external" : "initial", state });
  for (const name of namesIn(folder, `${from}checkpoints/`)) {
    const saved = /^\d+-[\w-]*\.json$/.test(name) && readRecord(folder, `${from}checkpoints/${name}`);
    if (saved) putRecord(slot.store, `${slot.prefix}checkpoints/${name}`, saved);
  }
  const baseline = readRecord(folder, `${from}.diff-baseline.json`);
  if (baseline) putRecord(slot.store, `${slot.prefix}diff.json`, { state: baseline });
  const { step = 0, patchesAccepted = 0, patchesRefused = 0 } = readRecord(folder, `${from}.session-meta.json`) ?? {};
  // What differs from the initial state is somebody's work, also where the log does not say whose.
  const differing = Object.values(changesOf(slot.spec.initialState, state)).flat();
  const writers = { ...Object.fromEntries(differing.map((field) => [field, [["", head.revision]]])), ...head.writers };
  return { ...head, writers, step, accepted: patchesAccepted, refused: patchesRefused };
}

/**
 * Release a9b3781 kept the objective only in the record of a bounded session.
 * @type {(folder: Folder, old: OldTask) => string | undefined}
 */
function objectiveOfRuns(folder, { from, bounded }) {
  const run = readRecord(folder, `${from}runs/${cleanName(bounded.session ?? bounded.previous)}.json`);
  return run?.serial >= Math.max(bounded.started ?? 0, bounded.reset ?? 0) ? run.objective : undefined;
}

/**
 * Version 1 had an estimate, and did not measure what cuts dropped.
 * @param {JsonObject} usage
 * @param {JsonObject} [later] what a finished `main` has spent since it was copied
 */
function convertUsage(usage, later) {
  const { version, spent, cuts, droppedChars = cuts > 0 ? undefined : 0, compactions, points } = usage;
  if (version > RECORD_VERSION || !isObject(spent) || !Array.isArray(points)) return usage;
  for (const kind of Object.keys(spent)) spent[kind] += later?.spent?.[kind] ?? 0;
  return {
    version: 2,
    spent,
    cuts,
    droppedChars,
    compactions,
    points: points.map((point) => ({ ...point, uncut: undefined })),
  };
}

/** @type {(project: Project, stage: string, tasks: OldTask[]) => void} */
function convertSessions(project, stage, tasks) {
  const { folder, store } = project;
  const dirs = [`${stage}bindings/`, `${stage}sessions/`, ...tasks.map(({ from }) => `${from}runs/`)];
  const ids = dirs
    .flatMap((dir) => namesIn(folder, dir))
    .flatMap((name) => /^(?!agent-)([\w-]+?)(?:-usage)?\.json$/.exec(name)?.[1] ?? []);
  for (const session of new Set(ids)) {
    /** @param {string} name */
    const read = (name) => readRecord(folder, `${stage}${name}.json`) ?? {};
    const { task, returnTo, parent, agent } = read(`bindings/${session}`);
    const { firstSeen, prompt, pack, writeTool, view, savedThrough, hidesSkill, showsMerge } = read(
      `sessions/${session}`,
    );
    const bound = [returnTo, task].flat().flatMap((name) => tasks.find((old) => old.name === name) ?? []);
    const hasRun = (/** @type {OldTask} */ { from }) => fileIn(folder, `${from}runs/${session}.json`);
    const present =
      bound.at(-1) ??
      tasks.find((old) => old.name === MAIN && hasRun(old)) ??
      tasks.find(hasRun) ??
      tasks.find((old) => old.name === MAIN);
    const record = {
      createdAt: firstSeen ?? Date.now(),
      tasks: bound.map(({ id }) => ({ id, how: "named" })),
      seen: {},
      ...{ parent, agent, prompt, pack, writeTool, savedThrough, hidesSkill, showsMerge },
      view: view && { cut: view.cut, starts: view.starts, notes: view.notes ?? [] },
      ...(present && convertBounding(project, present, session)),
    };
    // Another checkout's record of the same session gives way only to one that has a task.
    if (bound.length > 0 || !storedText(store, sessionFile({ session })))
      putRecord(store, sessionFile({ session }), record);
    const tally = read(`sessions/${session}-usage`);
    if (tally.version) putRecord(store, `tallies/${session}.json`, tally.version === 1 ? convertTally(tally) : tally);
  }
}

/** @type {(project: Project, old: OldTask, session: string) => Partial<Session>} */
function convertBounding(project, { from, bounded: now, id, spec }, session) {
  const forks = now.forks?.of === `${now.session} ${now.started}` ? now.forks.sessions : [];
  const isStarted = now.active && now.started > 0 && [now.session, ...forks].map(cleanName).includes(session);
  const { serial, ...run } = readRecord(project.folder, `${from}runs/${session}.json`) ?? {};
  const isCurrent = serial >= Math.max(now.started ?? 0, now.reset ?? 0);
  const blank = { ...newBounding(blankTask(project, MAIN, spec), run), task: id, since: 0 };
  return {
    bounded: (isStarted && !spec.bounded) || undefined,
    bounding: serial === undefined ? undefined : { ...blank, ...(isCurrent && run) },
  };
}

/**
 * Version 1 kept the ids of only the newest requests, and had counted all up to those.
 * @param {JsonObject} saved
 */
function convertTally({ gauge, held, since, cursors }) {
  const times = (cursors ?? []).flatMap((/** @type {JsonObject} */ { recent }) => recent?.at(-1)?.time ?? []);
  return {
    last: gauge && { time: gauge.time, context: gauge.context },
    held,
    since: times.length > 0 ? Math.max(...times) : since,
    cursors: cursors?.map((/** @type {Cursor} */ { file, offset, notes }) => ({ file, offset, notes })),
  };
}

/**
 * Takes in the store that a project had before it was in git.
 * @type {(project: Project, old: Folder) => void}
 */
function adoptStore(project, old) {
  /** @param {string} name */
  const copy = (name) => {
    const text = storedText(old, name);
    if (text) put(project.store, name, text);
    else if (!fileIn(old, name)) for (const inner of storedNames(old, `${name}/`)) copy(`${name}/${inner}`);
  };
  if (!fs.existsSync(old.dir)) return;
  for (const dir of ["tasks", "sessions", "tallies", "packed"]) copy(dir);
  for (const id of storedNames(old, "tasks/").sort()) {
    const record = peekRecord(old, `tasks/${id}/task.json`);
    if (record?.id !== id || !isTaskName(record.name)) continue;
    const stem = record.name.replace(/^main-\d+$/, MAIN);
    saveRecord(project, { ...record, name: isTaken(project, record.name) ? freeName(project, stem) : record.name });
  }
  const main = peekRecord(old, "names/main.json");
  if (main) putRecord(project.store, nameFile(project, MAIN), main);
}

/**
 * Deletes what has been converted. Saved history goes to its session's folder, and anything else to the backups.
 * @type {(folder: Folder, stage: string) => void}
 */
function clearStage(folder, stage) {
  const ours = new RegExp(
    `(?:/(?:revisions|checkpoints|runs|sessions|bindings|packed|processes)/[\\w-]+|/(?:skillstate|skill|domain|bounded|claims|usage|tasks?|\\.session-meta|\\.diff-baseline|\\.run))\\.json(?<spare>(?:\\.lock(?:\\.break)*)?(?:${TEMP_SUFFIX})?)$`,
  );
  /** @param {string} name */
  const isConverted = (name) => {
    const match = ours.exec(name);
    const read = name.endsWith(`/${STATE_FILE}`) ? stateIfReadable : readRecord;
    return name.endsWith("/history/.ignore") || (match && (match.groups?.spare || read(folder, name)));
  };
  /** @param {string} dir */
  const clear = (dir) => {
    for (const name of namesIn(folder, dir)) {
      const session = dir.endsWith("history/") && /^([\w-]+)\.\d+\.txt$/.exec(name)?.[1];
      if (session) fs.renameSync(pathIn(folder, dir + name), pathToWrite(folder, `history/${session}/${name}`));
      else if (dir === "history/") continue;
      else if (lstat(pathIn(folder, dir + name))?.isDirectory()) clear(`${dir}${name}/`);
      else if (fileIn(folder, dir + name) && isConverted(dir + name)) removeFile(folder, dir + name);
    }
    if (dir !== "history/" && namesIn(folder, dir).length === 0) fs.rmdirSync(pathIn(folder, dir));
  };
  fs.rmSync(pathIn(folder, `${stage}/store`), { recursive: true, force: true });
  for (const name of namesIn(folder, `${stage}/`).length > 0 ? BARRIERS : [])
    if (!lstat(pathIn(folder, name))) writeText(folder, name, BARRIER_TEXT);
  clear("history/");
  clear(`${stage}/`);
  if (lstat(pathIn(folder, stage)))
    fs.renameSync(pathIn(folder, stage), pathToWrite(folder, `backups/${stage.replace(STAGE, "unmigrated.")}`));
}
