import fs from "node:fs";
import nodePath from "node:path";
import { isBounded, isWaiting, readBounding, withBounding } from "../bounded/bounding.js";
import { runCommand } from "../bounded/commands.js";
import { briefingText } from "../bounded/frame.js";
import { checkCall, checkHistory, countTokens, makeCut, takePrompt, updateState } from "../bounded/steps.js";
import { fingerprint } from "../fingerprint.js";
import { CLAUDE_TOOLS } from "../hosts/claude.js";
import { projectOf } from "../hosts/index.js";
import { reasonOf } from "../json.js";
import { parseExact } from "../numbers.js";
import { noteSession } from "../session.js";
import { outcomeText } from "../state/judge.js";
import { openStore, readMeta } from "../state/read.js";
import { readStdin, writeStdout } from "../stdio.js";
import { printable } from "../text.js";
import { buildDomain } from "./wizard.js";

/** @typedef {{spec: Spec, domains: Domains, wizard: Wizard}} Generated */

/** @type {Record<string, (main: MainAgent, request: JsonObject, built: Generated) => unknown>} */
const OPERATIONS = {
  sync: () => undefined,

  prompt(main, { text }) {
    const { project, session, tools } = main;
    takePrompt(main, text);
    if (!isBounded(project, session) || readBounding(project, session).briefed) return undefined;
    withBounding(project, session, (bounding) => Object.assign(bounding, { briefed: true }));
    return briefingText(project.spec, tools.update, true);
  },

  gate: (main, { call }) => checkCall(main, call),

  update(main, { args, agent }) {
    const { outcome, action } = updateState(main, args, agent);
    if (!outcome.ok) return { deny: outcomeText(outcome) };
    return { result: `${outcomeText(outcome)}${action ? ` You may now make the announced ${action.tool} call.` : ""}` };
  },

  /** Whether a cut is due. One inside a turn has costs of its own, so it needs a budget to justify it. */
  check(main, { entries, moment, tokens }) {
    if (tokens) countTokens(main, tokens);
    if (!isBounded(main.project, main.session)) return false;
    const due = checkHistory(main, entries, moment) !== undefined;
    return due && (moment !== "step" || main.project.spec.historyBudgetChars > 0);
  },

  cut(main, { entries, moment, cwd }) {
    const keep = isBounded(main.project, main.session) ? checkHistory(main, entries, moment) : undefined;
    if (keep === undefined) return undefined;
    const { frame, state } = makeCut(main, entries, keep, cwd);
    // The command hooks fire after a cut as after any compaction, and must not repeat the frame.
    noteSession(openStore(main.project), main.session, {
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
    const find = () => /** @type {Project} */ (projectOf({ host: "claude", spec: built.spec }));
    const main = { project: find(), session: request.session, tools: CLAUDE_TOOLS };
    answer.value = OPERATIONS[request.operation](main, request, built);
    answer.status = statusOf(find(), main.session); // A command may have changed the domain.
  } catch (error) {
    answer.error = printable(reasonOf(error));
  }
  writeStdout(JSON.stringify(answer));
}

/** @type {(project: Project, session: string) => JsonObject} */
function statusOf(project, session) {
  if (!isBounded(project, session)) return { bounded: false, waiting: isWaiting(project) };
  const { name, maxObservationChars } = project.spec;
  const line = `${name}: step ${readMeta(openStore(project)).step ?? 0}, cuts ${readBounding(project, session).cuts}`;
  return { bounded: true, line: printable(line), maxObservationChars };
}
