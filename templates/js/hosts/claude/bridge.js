import fs from "node:fs";
import nodePath from "node:path";
import { briefingText, ordersAfter } from "../../cuts/frame.js";
import { saveHistory } from "../../cuts/history.js";
import { isStrict } from "../../cuts/rules.js";
import { checkCall, makeCut, reviewHistory, saveAndAnnounce, takePrompt } from "../../cuts/steps.js";
import { isAlive } from "../../folder/lock.js";
import { lstat, pathIn } from "../../folder/read.js";
import { fingerprint } from "../../lib/fingerprint.js";
import { reasonOf } from "../../lib/json.js";
import { parseExact } from "../../lib/numbers.js";
import { readStdin, writeStdout } from "../../lib/stdio.js";
import { printable } from "../../lib/text.js";
import {
  changeSwitch,
  isBounded,
  isWaiting,
  readBounding,
  readSwitch,
  switchFile,
  withBounding,
} from "../../session/bounding.js";
import { readProcess } from "../../session/holds.js";
import { noteSession, readSession } from "../../session/record.js";
import { bindingFile, readBinding, resolveStore } from "../../session/resolve.js";
import { projectFor } from "../../session/worktree.js";
import { outcomeText } from "../../state/judge.js";
import { openProject, projectOf } from "../../state/project.js";
import { hasState, hasStateFile, openStore } from "../../state/read.js";
import { lastRevision } from "../../state/revisions.js";
import { withStore } from "../../state/write.js";
import { runSessionCommand } from "../../surface/plugin/commands.js";
import { withProcedure } from "../../task/procedure.js";
import { recordRequests } from "../../usage/record.js";
import { tokensOf } from "../../usage/tokens.js";
import { recordTranscripts } from "../../usage/transcripts.js";
import { CLAUDE_COSTS, CLAUDE_TOOLS } from "./adapter.js";
import { HOOK_LABEL } from "./orders.js";
import { buildDomain } from "./wizard.js";

/** @typedef {{spec: Spec, domains: Domains, wizard: Wizard, adapter: HookHost, toolsFor?: (project: Project, request: JsonObject) => ToolNames | undefined}} Generated */

const HOOK_ORDERS = 6;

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

  prompt(main, { text, isFork }) {
    const { task, session, tools } = main;
    // The command hooks must name the tool that the model has.
    const noteTool = () => noteSession(main.store, session, { writeTool: tools.write });
    if (isFork || readBinding(task, session).fork) return task.spec.bounded ? noteTool() : undefined;
    takePrompt(main, text);
    if (!isBounded(task, session)) return undefined;
    noteTool();
    if (readBounding(task, session).briefed) return undefined;
    withBounding(task, session, (bounding) => Object.assign(bounding, { briefed: true }));
    return briefingText(withProcedure(task, task.spec), tools.write, true, main.opening);
  },

  /** Bounding follows a clear, and the next prompt becomes the objective. */
  clear({ task, session }, { earlier }) {
    if (readSwitch(task).session === earlier) changeSwitch(task, () => ({ session, previous: null }));
  },

  /** A fork goes on from its parent's bounding. One that was started bounds one session, so an open parent keeps it. */
  fork(main, { transcript, prompt, isLastTry }, built) {
    const { task, store, session } = main;
    const payload = { transcript_path: transcript, session_id: session, hook_event_name: isLastTry && "Stop" };
    const parent = built.adapter.read(payload).forkedFrom?.();
    if (parent === undefined || readBinding(task, session).fork) return undefined;
    if (parent && isBounded(task, parent)) {
      const { server, cleared } = readSession(store, parent);
      if (!task.spec.bounded && !cleared && isAlive(server))
        return { notice: "This fork is not bounded, since its parent is open. /skill-state resume bounds it instead." };
      if (!task.spec.bounded) changeSwitch(task, () => ({ session }));
      withBounding(task, session, (bounding) => Object.assign(bounding, readBounding(task, parent)));
    }
    OPERATIONS.prompt(main, { text: prompt ?? "" }, built);
    return {};
  },

  gate: (main, { call }) => checkCall(main, call),

  update(main, { args, agent }) {
    const { outcome, action } = saveAndAnnounce(main.task, { ...main, agent }, args);
    if (!outcome.ok) return { deny: outcomeText(outcome) };
    return { result: `${outcomeText(outcome)}${action ? ` You may now make the announced ${action.tool} call.` : ""}` };
  },

  save: ({ task, session }, { texts }) =>
    saveHistory(
      task,
      session,
      texts.map((/** @type {string} */ text) => ({ kind: "other", text })),
    ),

  review(main, request, { adapter }) {
    // The decision comes first, since it takes back a cut that the host did not make.
    try {
      return decide(main, request);
    } finally {
      recordTranscripts(main.task, main.session, adapter.meter);
    }
  },

  unsaved: ({ task, session }, { requests }, { adapter }) =>
    recordTranscripts(task, session, adapter.meter, { unsaved: requests, endsTurn: true }),

  summary({ task, session }, { tokens }) {
    const request = { ...tokensOf({ ...tokens, requests: 1 }), time: Date.now(), isAside: true };
    recordRequests(task, session, {}, () => [request]);
  },

  cut(main, { entries, moment, cwd }) {
    const { keep } = decide(main, { entries, moment, cold: false });
    if (keep === undefined) return undefined;
    // A hook may say something new at every call, so only the newest of its messages stay.
    const said = ordersAfter(readBounding(main.task, main.session).orders, entries.slice(0, keep)).filter((order) =>
      order.label.startsWith(HOOK_LABEL),
    );
    entries[keep - 1]?.orders.push(...said.slice(0, -HOOK_ORDERS).map(({ label }) => ({ label, text: "" })));
    const { frame, state } = makeCut(main, entries, keep, cwd);
    // The command hooks fire after a cut as after any compaction, and must not repeat the frame.
    noteSession(main.store, main.session, { framed: fingerprint(state), justCut: true });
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

/** @type {(main: MainAgent, request: JsonObject) => Decision} */
function decide(main, { entries, moment, cold }) {
  if (!isBounded(main.task, main.session)) return {};
  if (moment !== "prompt" || !isStrict(main.task.spec)) return reviewHistory(main, entries, moment, { cold });
  // The strict form cuts after every turn. That cut is made when the next one begins.
  const end = entries.findLastIndex((/** @type {Entry} */ entry) => entry.kind === "step") + 1;
  return end > 0 ? reviewHistory(main, entries.slice(0, end), "turn") : {};
}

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
    const own = /** @type {Project} */ (projectOf(built));
    const project = projectFor(own, request.session);
    // A pack has tools only for a session that uses one.
    const served = built.toolsFor ? built.toolsFor(project, request) : CLAUDE_TOOLS;
    if (!served) return writeStdout(JSON.stringify({ status: { bounded: false } }));
    const isServed = (request.writeTool ?? CLAUDE_TOOLS.write) === CLAUDE_TOOLS.write;
    const tools = isServed ? served : { ...served, write: request.writeTool };
    const caller = { session: request.session, tools, server: readProcess(project, process.ppid).server };
    const find = () => {
      const store = resolveStore(project, caller);
      return { ...caller, costs: CLAUDE_COSTS, opening: request.opening, store, task: store.task };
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
  if (readBinding(task, session).fork) return { bounded: false };
  const showsAllTools = task.ownSpec.tools === "all";
  if (!isBounded(task, session)) return { bounded: false, waiting: isWaiting(task), showsAllTools };
  const bounding = readBounding(task, session);
  const line = `${task.prefix ? task.name : task.spec.name}: revision ${Math.max(0, lastRevision(store))}, cuts ${bounding.cuts}`;
  // With these the plugin can tell by itself that nothing is due, until one of the files changes.
  const watched = [store.file, pathIn(task, switchFile(task)), pathIn(task, bindingFile(session))];
  return { bounded: true, line: printable(line), spec: task.spec, bounding, watched, showsAllTools };
}
