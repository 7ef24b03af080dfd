import { fileIn, pathIn, readRecord } from "../../folder/read.js";
import { writeRecord } from "../../folder/write.js";
import { reasonOf } from "../../lib/json.js";
import { firstFew, shorten } from "../../lib/text.js";
import { savePatch } from "../../session/save.js";
import { patchToolText } from "../../state/describe.js";
import {
  acceptanceOf,
  adviceOf,
  briefChanges,
  changesOf,
  judgePatch,
  reasonsText,
  unwrapPatch,
} from "../../state/judge.js";
import { currentState, hasStateFile, metaName, openStore, readMeta, readState, stateName } from "../../state/read.js";
import { readRevision, revisionNumbers } from "../../state/revisions.js";
import { withStore } from "../../state/write.js";
import { agentIds, mergeAgent, readAgent } from "../../task/agents.js";
import { OPEN_OBJECT, READ_ARGUMENTS, TEXT_ARGUMENT, WRITE_ARGUMENTS } from "../../task/arguments.js";
import { addCheckpoint, latestCheckpoints, rollBack } from "../../task/checkpoints.js";
import { finishState } from "../../task/finish.js";
import { requireTask } from "../../task/open.js";
import { withProcedure } from "../../task/procedure.js";
import { stateAt } from "../../task/state-at.js";
import { activityOf, nextSteps, sizeBytes, specSummary, summarize } from "./summary.js";

const ACTION = {
  ...OPEN_OBJECT,
  description: "{tool, input}: your next call. Only where you are told to announce it.",
};

const READS = { readOnlyHint: true };

const WRITES = { destructiveHint: false, openWorldHint: false };

/**
 * @param {Spec} spec
 * @param {Host} host
 * @returns {Tool[]}
 */
export const toolsOf = (spec, host) => [
  {
    name: "state.get",
    description:
      "Read the task state: yours, another task's, or an earlier revision. agent names a sub-agent's own state.",
    properties: { ...READ_ARGUMENTS, agent: TEXT_ARGUMENT },
    annotations: READS,
    eager: true,
    call({ args, store }) {
      if (args.task) requireTask(store.task);
      return stateAt(store, args.revision);
    },
  },
  {
    name: "state.patch",
    description: patchToolText(spec),
    properties: { ...WRITE_ARGUMENTS, agent: TEXT_ARGUMENT, ...(host.pluginWrites && { action: ACTION }) },
    unlisted: ["action"],
    annotations: WRITES,
    eager: true,
    call({ args, store, caller, server }) {
      const { outcome } = savePatch(store.task, caller, "mcp", args);
      if (!outcome.ok) throw new Error(JSON.stringify({ ...invalid(outcome), advice: adviceOf(outcome) }));
      server.writes++;
      return acceptanceOf(outcome);
    },
  },
  ...STATE_TOOLS,
  ...SPEC_TOOLS,
  ...AGENT_TOOLS,
];

/** @param {Refusal} refusal */
const invalid = (refusal) => ({ valid: false, error: reasonsText(refusal), field: shorten(refusal.errors[0].path) });

/** @type {Tool[]} */
const STATE_TOOLS = [
  {
    name: "state.validate",
    description: "Check a patch without applying it.",
    properties: { patch: OPEN_OBJECT, agent: TEXT_ARGUMENT },
    required: ["patch"],
    annotations: READS,
    call({ args, store }) {
      const verdict = judgePatch(store.task.spec, currentState(store), unwrapPatch(args.patch));
      return verdict.ok
        ? { valid: true, warnings: verdict.warnings.length > 0 ? verdict.warnings : undefined }
        : invalid(verdict);
    },
  },
  {
    name: "state.diff",
    description: "List the fields changed since the last state.diff; full adds both states.",
    properties: { full: { type: "boolean" }, agent: TEXT_ARGUMENT },
    annotations: WRITES,
    call({ args, store }) {
      const file = `${store.prefix}.diff-baseline.json`;
      const after = currentState(store);
      const before =
        readRecord(store.task, file) ?? readRevision(store, revisionNumbers(store).at(-1) ?? 0)?.state ?? after;
      if (hasStateFile(store)) writeRecord(store.task, file, after);
      return { changes: briefChanges(changesOf(before, after)), ...(args.full === true && { before, after }) };
    },
  },
  {
    name: "state.checkpoint",
    description: "Save the state under a label, to roll back to later.",
    properties: { label: TEXT_ARGUMENT, agent: TEXT_ARGUMENT },
    annotations: WRITES,
    call({ args, store }) {
      const added = withStore(store, (lock) => addCheckpoint(store, args.label, lock));
      return { ...added, checkpoints: latestCheckpoints(store) };
    },
  },
  {
    name: "state.rollback",
    description: "Restore a checkpoint (default: the newest) or a revision number.",
    properties: { checkpointId: TEXT_ARGUMENT, agent: TEXT_ARGUMENT },
    annotations: { destructiveHint: true },
    call({ args, store, origin, server }) {
      const restored = rollBack(store, String(args.checkpointId ?? ""), origin);
      server.writes++;
      return restored;
    },
  },
  {
    name: "state.summary",
    description: "Give a short overview of the state.",
    properties: { agent: TEXT_ARGUMENT },
    annotations: READS,
    call: ({ store, server }) => ({
      ...summarize(currentState(store)),
      session: {
        statePath: store.file,
        envelopeVersion: 1,
        protocolVersion: server.protocolVersion,
        seq: server.writes,
        ...activityOf(store),
        ageMs: undefined,
      },
    }),
  },
  {
    name: "state.metrics",
    description: "Count accepted and refused patches, and the state's size.",
    properties: { agent: TEXT_ARGUMENT },
    annotations: READS,
    call({ store }) {
      const { patchesAccepted = 0, patchesRefused = 0 } = readMeta(store);
      const stateChars = JSON.stringify(currentState(store)).length;
      return { patchesAccepted, patchesRefused, stateChars, maxStateChars: store.task.spec.maxStateChars };
    },
  },
  {
    name: "state.finalize",
    description: "Mark the task finished, so that its state is no longer injected. A later patch reopens it.",
    properties: {
      status: { type: "string", enum: ["completed", "failed"] },
      result: TEXT_ARGUMENT,
      agent: TEXT_ARGUMENT,
    },
    required: ["status"],
    annotations: WRITES,
    call({ args, store }) {
      const { ending } = finishState(store, { status: args.status, result: args.result });
      return { ...ending, sessionMetaPath: pathIn(store.task, metaName(store)) };
    },
  },
];

/** @type {Tool[]} */
const SPEC_TOOLS = [
  {
    name: "spec.get",
    description: "Read the procedure and the state's schema.",
    annotations: READS,
    call: ({ store }) => ({
      ...specSummary(withProcedure(store.task, store.task.spec)),
      example_state_patch: store.task.spec.compiled?.example,
    }),
  },
  {
    name: "spec.next",
    description: "Give the goal, the next steps and the blockers.",
    properties: { agent: TEXT_ARGUMENT },
    annotations: READS,
    call: ({ store }) => nextSteps(currentState(store)),
  },
];

const AGENTS_LISTED = 50;

/** @type {Tool[]} */
const AGENT_TOOLS = [
  {
    name: "agent.list",
    description: "List the sub-agents' states.",
    annotations: READS,
    merges: true,
    call({ store: { task } }) {
      const all = agentIds(task).map((id) => openStore(task, id));
      const times = new Map(all.map((store) => [store, fileIn(task, stateName(store))?.mtimeMs ?? 0]));
      const latest = all.toSorted((a, b) => Number(times.get(b)) - Number(times.get(a))).slice(0, AGENTS_LISTED);
      const agents = all.filter((store) => latest.includes(store)).map(describeAgent);
      return { agents, omitted: all.length - agents.length || undefined };
    },
  },
  {
    name: "agent.read",
    description: "Read a sub-agent's state.",
    properties: { agent: TEXT_ARGUMENT },
    required: ["agent"],
    annotations: READS,
    call({ args, store }) {
      const { state } = readAgent(store.task, args.agent);
      return { agent: store.agent, statePath: store.file, state };
    },
  },
  {
    name: "agent.merge",
    description:
      "Merge a sub-agent's state into the main one. Lists are united; keep settles conflicts, which are reported.",
    properties: { agent: TEXT_ARGUMENT, keep: { type: "string", enum: ["main", "sub"] } },
    required: ["agent"],
    annotations: WRITES,
    merges: true,
    call: ({ args, store, origin }) => ({
      agent: store.agent,
      keep: args.keep ?? "main",
      ...mergeAgent(store.task, args.agent, args.keep === "sub", origin),
    }),
  },
];

/** @param {Store} store */
function describeAgent(store) {
  const stat = fileIn(store.task, stateName(store));
  const entry = {
    id: store.agent,
    statePath: store.file,
    exists: hasStateFile(store),
    lastModified: stat?.mtime.toISOString() ?? null,
    ...activityOf(store),
  };
  try {
    const state = readState(store);
    return {
      ...entry,
      summary: state && { keys: firstFew(Object.keys(state), 100, 100), size_bytes: sizeBytes(state) },
    };
  } catch (error) {
    return { ...entry, error: reasonOf(error) };
  }
}
