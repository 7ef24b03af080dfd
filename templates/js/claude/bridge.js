import fs from "node:fs";
import nodePath from "node:path";
import { runCommand } from "../bounded/commands.js";
import { briefingText } from "../bounded/frame.js";
import { isBounded, isWaiting, readRun, withRun } from "../bounded/runs.js";
import { checkCall, checkHistory, countTokens, makeCut, takePrompt, updateState } from "../bounded/steps.js";
import { reasonOf } from "../json.js";
import { parseExact } from "../numbers.js";
import { findProject } from "../project.js";
import { fingerprint, noteSession } from "../session.js";
import { outcomeText } from "../state/judge.js";
import { openStore, readMeta } from "../state/read.js";
import { readStdin, writeStdout } from "../stdio.js";
import { printable } from "../text.js";
import { buildDomain } from "./wizard.js";

/** @typedef {{spec: Spec, domains: Domains, wizard: Wizard}} Generated */

/** @type {Record<string, (seat: import("../bounded/steps.js").Seat, request: JsonObject, built: Generated) => unknown>} */
const OPERATIONS = {
  sync: () => undefined,

  prompt(seat, { text }) {
    const { project, session, tool } = seat;
    takePrompt(seat, text);
    if (!isBounded(project, session) || readRun(project, session).briefed) return undefined;
    withRun(project, session, (run) => Object.assign(run, { briefed: true }));
    return briefingText(project.spec, tool, true);
  },

  gate: (seat, { call }) => checkCall(seat, call),

  update(seat, { args, agent }) {
    const { outcome, action } = updateState(seat, args, agent);
    if (!outcome.ok) return { deny: outcomeText(outcome) };
    return { result: `${outcomeText(outcome)}${action ? ` You may now make the announced ${action.tool} call.` : ""}` };
  },

  /** Whether a cut is due. One inside a turn has costs of its own, so it needs a budget to justify it. */
  check(seat, { entries, moment, tokens }) {
    if (tokens) countTokens(seat, tokens);
    if (!isBounded(seat.project, seat.session)) return false;
    const due = checkHistory(seat, entries, moment) !== undefined;
    return due && (moment !== "step" || seat.project.spec.historyBudgetChars > 0);
  },

  cut(seat, { entries, moment, cwd }) {
    const keep = isBounded(seat.project, seat.session) ? checkHistory(seat, entries, moment) : undefined;
    if (keep === undefined) return undefined;
    const { frame, state } = makeCut(seat, entries, keep, cwd);
    // The command hooks fire after a cut as after any compaction, and must not repeat the frame.
    noteSession(openStore(seat.project), seat.session, {
      framed: fingerprint(state),
      justCut: true,
      midTurn: moment === "step",
    });
    return { frame, keep };
  },

  command: ({ project, session }, { line }, built) => printable(runCommand(project, session, line, built)),

  questions({ project }, { name }, built) {
    domainFile(project, name, built);
    return built.wizard.questions;
  },

  draft: (_, { name, answers }, built) => `${JSON.stringify(buildDomain(built.wizard, name, answers), null, 2)}\n`,

  create({ project }, { name, text }, built) {
    const file = domainFile(project, name, built);
    fs.mkdirSync(nodePath.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: "wx" });
  },
};

/** @type {(project: Project, name: string, built: Generated) => string} */
function domainFile(project, name, { wizard, domains }) {
  if (!new RegExp(wizard.namePattern).test(name))
    throw new Error('new needs a name of up to 40 lower-case letters, digits, "_" and "-"');
  if (Object.hasOwn(domains.builtins, name)) throw new Error(`${name} is a built-in spec; choose another name`);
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
    const find = () => /** @type {Project} */ (findProject({ host: "claude", spec: built.spec }));
    const seat = { project: find(), session: request.session, tool: "mcp__skill-state__skill_state_update" };
    answer.value = OPERATIONS[request.operation](seat, request, built);
    answer.standing = standingOf(find(), seat.session); // A command may have changed the domain.
  } catch (error) {
    answer.error = printable(reasonOf(error));
  }
  writeStdout(JSON.stringify(answer));
}

/** @type {(project: Project, session: string) => JsonObject} */
function standingOf(project, session) {
  if (!isBounded(project, session)) return { bounded: false, waiting: isWaiting(project) };
  const { name, maxObservationChars } = project.spec;
  const line = `${name}: step ${readMeta(openStore(project)).step ?? 0}, cuts ${readRun(project, session).cuts}`;
  return { bounded: true, line: printable(line), maxObservationChars };
}
