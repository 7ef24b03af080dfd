import { isBounded, isWaiting } from "../../session/bounding.js";
import { watchState } from "../../session/deleted-state.js";
import { isFinishedFor } from "../../session/notices.js";
import { noteSession, readSession } from "../../session/record.js";
import { currentState } from "../../state/read.js";
import { STATE_LEAD } from "../../state/state-text.js";
import { agentIds } from "../../task/agents.js";
import { skillCalled } from "../../task/skills.js";
import { followBranch } from "./follow-session.js";
import { summaryViewOf, viewOf } from "./view.js";

/**
 * What a plugin does to the messages of a request, a summary's included.
 * @param {PluginSessions} sessions
 * @param {string} cwd
 */
export const requestHandlers = ({ host, liveSession, tell, guarded }, cwd) => ({
  /**
   * There is nothing to merge until a sub-agent has written, and our skill only repeats the briefing. The latter is
   * settled at a session's first request, since a change would cost it the cache.
   * @type {(session: string) => Promise<{merge: boolean, skill: boolean} | undefined>}
   */
  unneeded: (session) =>
    guarded(session, ({ main, agent, store, hasAnyState }) => {
      const record = readSession(store, main.session);
      const bounded = () => isBounded(main.task, session) || isWaiting(main.task);
      const skill = !agent && (record.hidesSkill ?? (hasAnyState && bounded()));
      const mayMerge = !agent && (record.showsMerge || agentIds(main.task).length > 0);
      const merge = !mayMerge && main.task.ownSpec.tools !== "all";
      if (hasAnyState && !agent) noteSession(store, session, { hidesSkill: skill, showsMerge: !merge }, record);
      return { merge, skill };
    }),

  /** @type {(session: string, dialect: Dialect, messages: JsonObject[]) => Promise<unknown>} */
  request: (session, dialect, messages) =>
    guarded(
      session,
      ({ main, agent, hasAnyState }) => {
        const known = liveSession(session);
        if (known) known.summarizing = false;
        if (agent || !known) return;
        const { context, notice } = watchState(main.task, session);
        if (notice) tell(notice);
        // The host goes on with its own array, so that is what must change.
        replaceItems(messages, viewOf(main, withoutOwnSkills(main, host.skills, dialect), messages, cwd));
        // With no state folder the note cannot be stored, so it is repeated until there is one again.
        const loss = context ?? known.loss;
        if (loss) messages.push(dialect.note(loss, messages));
        Object.assign(known, { loss: hasAnyState ? undefined : loss, sentAt: Date.now() });
      },
      (reason) => {
        try {
          dialect.read(messages);
          messages.push(dialect.note(`${reason}. History is left whole.`, messages));
        } catch {} // A note in the wrong shape would end the session.
      },
    ),

  /**
   * Applies the cut to what the host is about to summarize.
   * @type {(session: string, dialect: Dialect, messages: JsonObject[]) => Promise<boolean | undefined>} if there is one
   */
  summaryRequest: (session, dialect, messages) =>
    guarded(session, ({ main, agent }) => {
      const view = agent ? undefined : summaryViewOf(main, dialect, messages);
      if (view) replaceItems(messages, view);
      return Boolean(view);
    }),

  /** @type {(session: string) => Promise<string | undefined>} */
  compaction: (session) =>
    guarded(session, ({ main, store, hasAnyState }) => {
      Object.assign(liveSession(session) ?? {}, { summarizing: true, compacted: true });
      if (!hasAnyState) return undefined;
      if (!readSession(store, main.session).view?.cut) noteSession(store, main.session, { view: undefined });
      return isFinishedFor(store, main.session)
        ? undefined
        : `${STATE_LEAD}${JSON.stringify(currentState(store))}\nThis state is kept. Spend the summary on what it does not hold.`;
    }),

  /** @type {(session: string, dialect: Dialect, left: JsonObject[], present: JsonObject[]) => Promise<unknown>} */
  branch: (session, dialect, left, present) =>
    guarded(session, ({ main }) => {
      const { read } = withoutOwnSkills(main, host.skills, dialect);
      followBranch(main, read(left), read(present));
    }),
});

/**
 * A frame has the procedure of the skill that is at work, and that of another stateful skill no longer holds.
 * @type {(main: MainAgent, skills: SkillSearch, dialect: Dialect) => Dialect}
 */
function withoutOwnSkills({ task }, skills, dialect) {
  /** @param {Order} order */
  const isOthers = ({ skill }) => {
    try {
      return !skill || (skill !== "skillstate" && !skillCalled(task, skills, skill));
    } catch {
      return true; // A damaged skill keeps no state.
    }
  };
  return {
    ...dialect,
    read: (...given) => dialect.read(...given).map((piece) => ({ ...piece, orders: piece.orders?.filter(isOthers) })),
  };
}

/** @type {<T>(list: T[], items: T[]) => void} */
function replaceItems(list, items) {
  for (const [i, item] of items.entries()) list[i] = item;
  list.length = items.length;
}
