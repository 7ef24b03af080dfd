import { isBounded, readBounding, withBounding } from "../bounded/bounding.js";
import { cleanName } from "../files.js";
import { withLock } from "../folder/lock.js";
import { readRecord } from "../folder/read.js";
import { writeRecord } from "../folder/write.js";
import { readSession } from "../session.js";
import { pendingSkill } from "../skills/invoke.js";
import { hasState, openStore } from "../state/read.js";
import { MAIN, openTask, taskExists } from "../tasks/open.js";
import { resolveStore } from "../tasks/resolve.js";
import { followRequest } from "./estimate.js";
import { ownerFinder } from "./owner.js";
import { addUp, contextSizeOf, tokensOf } from "./tokens.js";
import { addBookings } from "./totals.js";

const MAX_HELD = 200;

/** For a spec that does not say how long a provider's cache lasts. */
const CACHE_SECONDS = 300;

/**
 * Records a session's new requests. A fault costs only the figures, so none is passed on.
 * @param {Project} project
 * @param {string} session
 * @param {{host: UncutHost, window?: number, endsTurn?: boolean}} moment
 * @param {(tally: Tally, record: JsonObject) => Reported[]} collect gives them in order, and notes how far it has come
 */
export function recordRequests(project, session, { host, window, endsTurn }, collect) {
  try {
    if (!hasState(project)) return;
    const file = `sessions/${cleanName(session)}-usage.json`;
    withLock(project, file, (lock) => {
      /** @type {Tally} */
      const tally = { version: 1, ...readRecord(project, file) };
      if (tally.version !== 1) return;
      const before = JSON.stringify(tally);
      const { task } = resolveStore(project, { session });
      const record = readSession(openStore(task), session);
      tally.window = window || tally.window;
      const requests = [...(tally.held ?? []), ...collect(tally, record)];
      // A task begins only at its first patch, and the work that leads up to that is its own.
      const waits = !taskExists(task) || (!endsTurn && pendingSkill(task, record));
      tally.held = waits && requests.length <= MAX_HELD ? requests : undefined;
      if (!tally.held && requests.length > 0) bookAll(task, session, { host, tally, turn: record.turn }, requests);
      if (JSON.stringify(tally) !== before) writeRecord(project, file, tally, lock);
    });
  } catch {}
}

/**
 * @param {Task} present
 * @param {string} session
 * @param {{host: UncutHost, tally: Tally, turn?: JsonObject}} known
 * @param {Reported[]} requests
 */
function bookAll(present, session, { host, tally, turn = {} }, requests) {
  const ownerAt = ownerFinder(present, session, turn, requests[0].time);
  /** @type {Map<string, {bounds: Parameters<typeof followRequest>[2], bookings: Booking[]}>} */
  const shares = new Map();
  const mainAgents = tokensOf({});
  for (const request of requests) {
    const { task, keptAs } = ownerAt(request.time);
    const name = keptAs ?? task.name;
    const share = shares.get(name) ?? { bounds: boundsOf(task, session, host, tally.window), bookings: [] };
    shares.set(name, share);
    if (!request.isAside) addUp(mainAgents, request);
    if (request.isAside || contextSizeOf(request) === 0) {
      share.bookings.push({ spent: request });
    } else {
      const { gauge, ...booking } = followRequest(tally.gauge, request, share.bounds);
      tally.gauge = gauge;
      share.bookings.push(booking);
    }
  }
  for (const [name, { bookings }] of shares) {
    const task = openTask(present, name);
    addBookings(taskExists(task) ? task : openTask(present, MAIN), session, bookings);
  }
  if (tally.gauge && isBounded(present, session)) noteBooked(present, session, tally.gauge, mainAgents);
}

/** @type {(task: Task, session: string, host: UncutHost, window?: number) => Parameters<typeof followRequest>[2]} */
function boundsOf(task, session, { ownChars, compactsAt }, window) {
  if (!isBounded(task, session)) return undefined;
  const { marks = [], shedTokens: shed } = readBounding(task, session);
  return { marks, shed, ownChars, limit: compactsAt(window), cacheSeconds: task.spec.cacheSeconds ?? CACHE_SECONDS };
}

/**
 * `status` shows a bounded session's own tokens too, and a fork goes on from what its parent's cuts have shed.
 * @type {(task: Task, session: string, gauge: Gauge, tokens: Tokens) => void}
 */
function noteBooked(task, session, gauge, tokens) {
  withBounding(task, session, (bounding) => {
    for (const kind of /** @type {const} */ (["input", "output", "cacheRead"])) bounding.usage[kind] += tokens[kind];
    bounding.marks = bounding.marks?.filter(({ time }) => time > gauge.time);
    bounding.shedTokens = gauge.uncut - gauge.context;
  });
}
