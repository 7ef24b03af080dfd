/**
 * Where a host does not tell our server who calls, a hook or a plugin adds that to the call's arguments.
 * @type {(session: unknown, agent: unknown) => JsonObject}
 */
export const stampOf = (session, agent) => ({ _session: session, _agent: agent });

export const STAMP_ARGUMENTS = ["_session", "_agent"];

/** @type {Host["callerOf"]} */
export const stampedCaller = (_, { _session, _agent }) => ({ session: _session, agent: _agent });
