import { thisProcess } from "../../folder/lock.js";
import { cleanName } from "../../lib/files.js";
import { reasonOf } from "../../lib/json.js";
import { printable } from "../../lib/text.js";
import { bindOnce } from "../../session/bindings.js";
import { readBinding, resolveStore } from "../../session/resolve.js";
import { projectFor } from "../../session/worktree.js";
import { openProject } from "../../state/project.js";
import { hasState } from "../../state/read.js";
import { awaitClear } from "./clear.js";
import { followFork } from "./follow-session.js";

/**
 * Knows each session that a plugin has met: whose sub-agent it is, and which project and state it is on.
 * @param {Built} built
 * @param {PluginHost} host
 * @param {LineageOf} lineageOf
 */
export function trackSessions(built, host, lineageOf) {
  const { tools, costs, warn = console.error } = host;
  /** @type {Map<string, LiveSession>} */
  const sessions = new Map();
  const told = new Set();

  /** @param {string} session */
  async function identify(session) {
    if (sessions.has(session)) return;
    const own = await lineageOf(session);
    let top = session;
    for (let { parent } = own; parent; { parent } = await lineageOf(top)) top = parent;
    const agent = top === session ? undefined : cleanName(`${top}-${session}`);
    if (!agent && !own.forkOf) await awaitClear(findProject(session), session);
    sessions.set(session, { top, agent, reply: "" });
    const project = findProject(top, own.forkOf);
    if (!hasState(project)) return;
    if (agent) bindOnce(project, session, { parent: top, agent });
    if (agent || !own.forkOf) return;
    bindOnce(project, session, readBinding(project, own.forkOf));
    followFork(contextOf(session).store, own.forkOf, session);
  }

  /** @type {(session: string, forkOf?: string) => Project} */
  const findProject = (session, forkOf) =>
    projectFor(
      /** @type {Project} */ (openProject(built.root, () => built.spec)),
      callerOf(session).session,
      () => forkOf,
    );

  /** @param {string} session */
  function callerOf(session) {
    const { top = session, agent } = sessions.get(session) ?? {};
    return { session: top, agent, tools, server: thisProcess() };
  }

  /** @param {string} session */
  function contextOf(session) {
    const project = findProject(session);
    const caller = callerOf(session);
    const store = resolveStore(project, caller);
    return {
      main: { ...caller, costs, store, task: store.task },
      agent: store.agent,
      store,
      hasAnyState: hasState(project),
    };
  }

  /**
   * Shows the person each fault once.
   * @param {unknown} error
   */
  function tell(error) {
    const text = `skillstate: ${reasonOf(error)}`;
    if (!told.has(text)) warn(printable(text));
    told.add(text);
    return text;
  }

  /**
   * @template T
   * @param {string} session
   * @param {(here: ReturnType<typeof contextOf>) => T} work
   * @param {(reason: string) => T | undefined} fallback
   */
  async function guarded(session, work, fallback = () => undefined) {
    try {
      await identify(session);
      return work(contextOf(session));
    } catch (error) {
      return fallback(tell(error));
    }
  }

  const liveSession = (/** @type {string} */ session) => sessions.get(session);
  return { built, host, liveSession, identify, findProject, callerOf, contextOf, tell, guarded };
}
