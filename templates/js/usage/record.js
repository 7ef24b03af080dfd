import { withLock } from "../folder/lock.js";
import { readRecord } from "../folder/read.js";
import { writeRecord } from "../folder/write.js";
import { cleanName } from "../lib/files.js";
import { readBounding } from "../session/bounding.js";
import { pendingSkill } from "../session/invoke.js";
import { readSession } from "../session/record.js";
import { resolveStore } from "../session/resolve.js";
import { hasState, openStore } from "../state/read.js";
import { MAIN, openTask, taskExists } from "../task/open.js";
import { ownerFinder } from "./owner.js";
import { contextSizeOf } from "./tokens.js";
import { addBookings } from "./totals.js";

const MAX_HELD = 200;

/**
 * Version 1 kept the ids of only the newest requests, and had counted all up to those.
 * @type {(saved: JsonObject | undefined) => Tally}
 */
function tallyFrom(saved) {
  if (saved?.version !== 1) return { version: 2, ...saved };
  const { gauge, held, since, cursors } = saved;
  const times = (cursors ?? []).flatMap((/** @type {JsonObject} */ { recent }) => recent.at(-1)?.time ?? []);
  return {
    version: 2,
    last: gauge && { time: gauge.time, context: gauge.context },
    held,
    since: times.length > 0 ? Math.max(...times) : since,
    cursors: cursors?.map((/** @type {Cursor} */ { file, offset, notes }) => ({ file, offset, notes })),
  };
}

/**
 * Records a session's new requests. A fault costs only the figures, so none is passed on.
 * @param {Project} project
 * @param {string} session
 * @param {{endsTurn?: boolean}} moment
 * @param {(tally: Tally, record: JsonObject) => Reported[]} collect gives them in order, and notes how far it has come
 */
export function recordRequests(project, session, { endsTurn }, collect) {
  try {
    if (!hasState(project)) return;
    const file = `sessions/${cleanName(session)}-usage.json`;
    withLock(project, file, (lock) => {
      const tally = tallyFrom(readRecord(project, file));
      if (tally.version !== 2) return;
      const before = JSON.stringify(tally);
      const { task } = resolveStore(project, { session });
      const record = readSession(openStore(task), session);
      const requests = [...(tally.held ?? []), ...collect(tally, record)];
      // A task begins only at its first patch, and the work that leads up to that is its own.
      const waits = !taskExists(task) || (!endsTurn && pendingSkill(task, record));
      tally.held = waits && requests.length <= MAX_HELD ? requests : undefined;
      if (!tally.held && requests.length > 0) bookAll(task, session, tally, record, requests);
      if (JSON.stringify(tally) !== before) writeRecord(project, file, tally, lock);
    });
  } catch {}
}

/**
 * @param {Task} present
 * @param {string} session
 * @param {Tally} tally
 * @param {JsonObject} record the session's
 * @param {Reported[]} requests
 */
function bookAll(present, session, tally, { turn = {}, firstSeen = 0 }, requests) {
  const ownerAt = ownerFinder(present, session, turn, requests[0].time);
  // A fork's bounding has its parent's cuts too.
  const from = tally.last?.time ?? firstSeen;
  const cutsOf = (/** @type {Task} */ task) => readBounding(task, session).made?.filter(({ time }) => time >= from);
  /** @type {Map<string, {cuts?: CutMade[], bookings: Booking[]}>} */
  const shares = new Map();
  for (const request of requests) {
    const { task, keptAs } = ownerAt(request.time);
    const name = keptAs ?? task.name;
    const share = shares.get(name) ?? { cuts: cutsOf(task), bookings: [] };
    shares.set(name, share);
    const hasPoint = !request.isAside && request.requests > 0;
    share.bookings.push(hasPoint ? followRequest(tally, request, share.cuts) : { spent: request });
  }
  for (const [name, { bookings }] of shares) {
    const task = openTask(present, name);
    addBookings(taskExists(task) ? task : openTask(present, MAIN), session, bookings);
  }
}

/**
 * Books a main agent's request with what has happened to history since its last one.
 * @type {(tally: Tally, request: Reported, made?: CutMade[]) => Booking}
 */
function followRequest(tally, request, made) {
  const { last } = tally;
  const { time, context = contextSizeOf(request) } = request;
  const cuts = made?.filter((cut) => cut.time > (last?.time ?? 0) && cut.time <= time) ?? [];
  // A frame that drops nothing also reaches some hosts as a compaction.
  const isOurs = cuts.length > 0 || (made && last && context >= last.context);
  const compactions = request.compacted && !isOurs ? 1 : undefined;
  tally.last = { time, context };
  return {
    spent: request,
    droppedChars: cuts.reduce((sum, { chars }) => sum + chars, 0),
    point: { time: new Date(time).toISOString(), context, cuts: cuts.length || undefined, compactions },
  };
}
