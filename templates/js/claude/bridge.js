import fs from "node:fs";
import nodePath from "node:path";
import { isBounded, isWaiting, readBounding, withBounding } from "../bounded/bounding.js";
import { runSessionCommand } from "../bounded/commands.js";
import { briefingText } from "../bounded/frame.js";
import { checkCall, checkHistory, countTokens, makeCut, saveAndAnnounce, takePrompt } from "../bounded/steps.js";
import { fingerprint } from "../fingerprint.js";
import { lstat } from "../folder/read.js";
import { CLAUDE_TOOLS } from "../hosts/claude.js";
import { projectOf } from "../hosts/index.js";
import { reasonOf } from "../json.js";
import { parseExact } from "../numbers.js";
import { openProject } from "../project.js";
import { noteSession } from "../session.js";
import { withProcedure } from "../skills/procedure.js";
import { outcomeText } from "../state/judge.js";
import { hasState, hasStateFile, openStore } from "../state/read.js";
import { lastRevision } from "../state/revisions.js";
import { withStore } from "../state/write.js";
import { readStdin, writeStdout } from "../stdio.js";
import { readProcess } from "../tasks/holds.js";
import { readBinding, resolveStore } from "../tasks/resolve.js";
import { printable } from "../text.js";
import { projectFor } from "../worktree.js";
import { buildDomain } from "./wizard.js";

/** @typedef {{spec: Spec, domains: Domains, wizard: Wizard}} Generated */

/** @type {Record<string, (main: MainAgent, request: JsonObject, built: Generated) => unknown>} */
const OPERATIONS = {
  /** A new worktree has no state, and without one nothing is bounded. It gets one if its main checkout has one. */
  sync({ task }, { checkout }) {
    if (!task.spec.bounded || hasState(task) || !lstat(nodePath.join(task.root, ".git"))?.isFile()) return;
    const main = openProject(checkout, () => task.ownSpec);
    if (!main || !hasState(main)) return;
    const text = `${JSON.stringify({ version: 1, state: task.spec.initialState }, null, 2)}\n`;
    const store = openStore(task);
    withStore(store, (lock) => hasStateFile(store) || lock.writeState(text));
  },

  prompt(main, { text }) {
    const { task, session, tools } = main;
    if (readBinding(task, session).fork) return undefined;
    takePrompt(main, text);
    // The command hooks must name the tool that the model has.
    if (isBounded(task, session)) noteSession(main.store, session, { writeTool: tools.write });
    if (!isBounded(task, session) || readBounding(task, session).briefed) return undefined;
    withBounding(task, session, (bounding) => Object.assign(bounding, { briefed: true }));
    return briefingText(withProcedure(task, task.spec), tools.write, true);
  },

  gate: (main, { call }) => checkCall(main, call),

  update(main, { args, agent }) {
    const { outcome, action } = saveAndAnnounce(main.task, { ...main, agent }, args);
    if (!outcome.ok) return { deny: outcomeText(outcome) };
    return { result: `${outcomeText(outcome)}${action ? ` You may now make the announced ${action.tool} call.` : ""}` };
  },

  /** Whether a cut is due. One inside a turn has costs of its own, so it needs a budget to justify it. */
  check(main, { entries, moment, tokens }) {
    if (tokens) countTokens(main, tokens);
    if (!isBounded(main.task, main.session)) return false;
    const due = checkHistory(main, entries, moment) !== undefined;
    return due && (moment !== "step" || main.task.spec.historyBudgetChars > 0);
  },

  cut(main, { entries, moment, cwd }) {
    const keep = isBounded(main.task, main.session) ? checkHistory(main, entries, moment) : undefined;
    if (keep === undefined) return undefined;
    const { frame, state } = makeCut(main, entries, keep, cwd);
    // The command hooks fire after a cut as after any compaction, and must not repeat the frame.
    noteSession(main.store, main.session, {
      framed: fingerprint(state),
      justCut: true,
      midTurn: moment === "step",
    });
    return { frame, keep };
  },

  command: ({ task, session }, { line }, built) => printable(runSessionCommand(task, session, line, built)),

  questions({ task }, { name }, built) {
    domainFile(task, name, built);
    return built.wizard.questions;
  },

  draft: (_, { name, answers }, built) => `${JSON.stringify(buildDomain(built.wizard, name, answers), null, 2)}\n`,

  create({ task }, { name, text }, built) {
    const file = domainFile(task, name, built);
    fs.mkdirSync(nodePath.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: "wx" });
  },
};

/** @type {(project: Project, name: string, built: Generated) => string} */
function domainFile(project, name, { wizard }) {
  if (!new RegExp(wizard.namePattern).test(name))
    throw new Error('new needs a name of up to 40 lower-case letters, digits, "_" and "-"');
  if (wizard.reservedNames.includes(name)) throw new Error(`${name} is a built-in spec; choose another name`);
  const file = nodePath.join(project.root, "domains", `${name}.json`);
  if (fs.existsSync(file)) throw new Error(`domains/${name}.json exists, and is not overwritten; choose another name`);
  return file;
}

/**
 * Does one piece of the plugin's work. A plugin has no Node API, so it cannot take the lock itself.
 * @param {Generated} built
 */
export function serveBridge(built) {
  const answer = {};
  try {
    const request = parseExact(readStdin());
    const own = /** @type {Project} */ (projectOf({ host: "claude", spec: built.spec }));
    const project = projectFor(own, request.session);
    const tools = { ...CLAUDE_TOOLS, write: request.writeTool ?? CLAUDE_TOOLS.write };
    const caller = { session: request.session, tools, server: readProcess(project, process.ppid).server };
    const find = () => {
      const store = resolveStore(project, caller);
      return { ...caller, store, task: store.task };
    };
    answer.value = OPERATIONS[request.operation](find(), request, built);
    answer.status = statusOf(find()); // The operation may have changed the task, or its domain.
  } catch (error) {
    answer.error = printable(reasonOf(error));
  }
  writeStdout(JSON.stringify(answer));
}

/** @type {(main: MainAgent) => JsonObject} */
function statusOf({ task, store, session }) {
  // Only a command hook can learn which task a fork is on.
  if (readBinding(task, session).fork) return { bounded: false, fork: true };
  if (!isBounded(task, session)) return { bounded: false, waiting: isWaiting(task) };
  const { name, maxObservationChars } = task.spec;
  const line = `${task.prefix ? task.name : name}: revision ${Math.max(0, lastRevision(store))}, cuts ${readBounding(task, session).cuts}`;
  return { bounded: true, line: printable(line), maxObservationChars };
}
