import { thisProcess } from "../../folder/lock.js";
import { isObject, reasonOf } from "../../lib/json.js";
import { firstFew } from "../../lib/text.js";
import { lookAtState } from "../../session/deleted-state.js";
import { announceServer } from "../../session/holds.js";
import { begunBySubagent, pendingSkill, pendingText } from "../../session/invoke.js";
import { readSession } from "../../session/record.js";
import { resolveStore } from "../../session/resolve.js";
import { projectFor } from "../../session/worktree.js";
import { projectOf } from "../../state/project.js";
import { hasState } from "../../state/read.js";
import { givenArguments, objectsAsText } from "../../task/arguments.js";
import { recordTranscripts } from "../../usage/transcripts.js";
import { createMergeOffer } from "./merge-offer.js";
import { RESOURCES } from "./resources.js";
import { rpcError, serveRpc } from "./rpc.js";
import { toolsOf } from "./tools.js";

/** @typedef {ReturnType<typeof createMergeOffer>} MergeOffer */

const PROTOCOLS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** @param {ToolNames} tools */
const instructionsFor = ({ write, read }) =>
  `Keeps this project's task state, which survives compaction. Record progress and findings with ${write}; ${read} reads them.`;

/**
 * Serves MCP. The project is looked up for each request, because `skillstate start` can change its spec.
 * @param {Script} script
 */
export function serveMcp(script) {
  /** @type {ToolCall["server"]} */
  const server = { protocolVersion: PROTOCOLS[0], writes: 0 };
  let host = script.adapter;
  let needsText = false;
  /** @type {MergeOffer | undefined} there is none unless a list has left tools out */
  let offer;
  serveRpc({
    initialize({ protocolVersion, clientInfo }) {
      host = host.guests?.find(({ client }) => client === clientInfo?.name)?.adapter ?? host;
      needsText = host.closesObjects?.(String(clientInfo?.version)) ?? false;
      if (PROTOCOLS.includes(protocolVersion)) server.protocolVersion = protocolVersion;
      return {
        protocolVersion: server.protocolVersion,
        capabilities: { tools: { listChanged: true }, resources: {} },
        serverInfo: { name: "skillstate", version: "1.0.0" },
        instructions: !host.adaptTools && (script.spec || projectOf(script)) ? instructionsFor(host.tools) : undefined,
      };
    },
    ping: () => ({}),
    "tools/list"() {
      const project = projectOf(script);
      if (!project) return { tools: [] };
      let spec = project.ownSpec;
      try {
        server.stateSeen ??= lookAtState(project, undefined).now;
        if (hasState(project)) announceServer(project, host);
        spec = resolveStore(project, {}).task.spec;
      } catch {} // The first call reports what is wrong with the state folder.
      offer = project.ownSpec.tools === "all" ? undefined : (offer ?? createMergeOffer());
      const mayMerge = offer?.isDue(project, host);
      const shown = toolsOf(spec, host).filter((tool) => !offer || tool.eager || (tool.merges && mayMerge));
      return {
        tools: offeredTools(shown, host).map((tool) =>
          listing(needsText ? { ...tool, properties: objectsAsText(tool.properties ?? {}) } : tool),
        ),
      };
    },
    "tools/call": (params) => callTool(host, requireProject(script), server, params, offer),
    "resources/list"() {
      const project = projectOf(script);
      const listed = project && !(host.resourcesAddTools && project.ownSpec.tools !== "all") ? RESOURCES : [];
      return { resources: listed.map(({ uri, name }) => ({ uri, name, mimeType: "application/json" })) };
    },
    "resources/templates/list": () => ({ resourceTemplates: [] }),
    "resources/read"({ uri }) {
      const resource = RESOURCES.find((candidate) => candidate.uri === uri);
      if (!resource) throw rpcError(-32602, `unknown resource ${uri}`);
      const store = resolveStore(requireProject(script), {});
      return { contents: [{ uri, mimeType: "application/json", text: JSON.stringify(resource.read(store)) }] };
    },
  });
}

/** @param {Script} script */
function requireProject(script) {
  const project = projectOf(script);
  if (!project) throw new Error("this folder is not a skillstate project; run `skillstate init`");
  return project;
}

/** @type {(tools: Tool[], host: Host) => Tool[]} */
const offeredTools = (tools, host) => host.adaptTools?.(tools) ?? tools;

/** @param {Tool} tool */
const listing = ({ name, description, properties = {}, required, annotations, eager }) => ({
  name,
  description,
  inputSchema: { type: "object", properties, required },
  annotations,
  _meta: eager ? { "anthropic/alwaysLoad": true } : undefined,
});

/**
 * Answers in text alone: given structuredContent, the hosts hide the text from the model.
 * @param {Host} host
 * @param {Project} own
 * @param {ToolCall["server"]} server
 * @param {JsonObject} params
 * @param {MergeOffer} [offer]
 */
function callTool(host, own, server, params, offer) {
  const tool = offeredTools(toolsOf(own.ownSpec, host), host).find((candidate) => candidate.name === params.name);
  if (!tool) throw rpcError(-32602, `unknown tool ${params.name}`);
  const sent = isObject(params.arguments) ? params.arguments : {};
  const { session, agent } = host.callerOf?.(params._meta ?? {}, sent) ?? {};
  const caller = {
    session: typeof session === "string" ? session : undefined,
    agent,
    tools: host.tools,
    server: thisProcess(),
  };
  const args = givenArguments(
    Object.fromEntries(Object.entries(sent).filter(([name]) => !host.ownArguments?.includes(name))),
  );
  try {
    checkArguments(tool, args);
    const project = projectFor(own, caller.session);
    // The server that the hooks know of may have ended with its session.
    if (host.serverPerSession && hasState(project)) announceServer(project, host);
    const begun = args.agent ? undefined : begunBySubagent(project, caller);
    const store = resolveStore(project, caller, { task: begun?.task, ...args });
    const { loss } = lookAtState(own, server.stateSeen);
    const result = tool.call({ args, store, caller, origin: { surface: "mcp", session: caller.session }, server });
    server.stateSeen = lookAtState(own, undefined).now;
    // After the answer, so that the model does not wait for it.
    if (tool.name === "state.patch") setImmediate(() => recordTranscripts(project, caller.session, host.meter));
    const pending = !args.task && caller.session && pendingSkill(project, readSession(store, caller.session));
    const note = pending ? [`This answer is about task "${store.task.name}". ${pendingText(pending)}`] : [];
    const texts = [...textsOf(result, loss), ...note, ...(offer?.afterCall(store, host) ?? [])];
    return { content: texts.map((text) => ({ type: "text", text })) };
  } catch (error) {
    return { content: [{ type: "text", text: reasonOf(error) }], isError: true };
  }
}

/** @type {(result: any, warning?: string) => string[]} */
function textsOf(result, warning) {
  if (!warning) return [JSON.stringify(result)];
  const isOutcome = typeof result.revision === "number" && Array.isArray(result.warnings);
  return isOutcome
    ? [JSON.stringify({ ...result, warnings: [warning, ...result.warnings] })]
    : [JSON.stringify(result), warning];
}

/**
 * An argument that was ignored, such as the npm server's `root`, would send a write to the wrong state.
 * @param {Tool} tool
 * @param {JsonObject} args
 */
function checkArguments({ name, properties = {}, required = [], unlisted = [] }, args) {
  const problems = required.filter((key) => args[key] === undefined).map((key) => `${key} is required`);
  for (const [key, value] of Object.entries(args)) {
    const declared = Object.hasOwn(properties, key) && properties[key];
    if (unlisted.includes(key)) continue;
    if (!declared)
      problems.push(`${key} is not an argument (it takes ${Object.keys(properties).join(", ") || "none"})`);
    else if (declared.enum && !declared.enum.includes(value))
      problems.push(`${key} must be ${declared.enum.join(" or ")}`);
  }
  if (problems.length > 0) throw new Error(`${name}: ${firstFew(problems).join("; ")}`);
}
