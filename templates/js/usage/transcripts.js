import fs from "node:fs";
import nodePath from "node:path";
import { pause } from "../files.js";
import { recordRequests } from "./record.js";
import { newRows } from "./rows.js";
import { contextSizeOf, tokensOf } from "./tokens.js";

const MAX_CURSORS = 50;

const RECENT_REQUESTS = 8;

const SWEPT_AFTER_MS = 30 * 24 * 3_600_000;

const LAST_ROW_WAIT_MS = 500;

/**
 * A transcript repeats a request for each block of its reply, at times with more output, and again if a cut keeps it.
 * @type {(meter: Meter, cursor: Cursor, session: string, isAside: boolean) => Reported[]}
 */
function readOn(meter, cursor, session, isAside) {
  const { notes, recent } = cursor;
  /** @type {Reported[]} */
  const requests = [];
  for (const row of newRows(cursor)) {
    let found;
    try {
      found = meter.read(row, notes, session);
    } catch {} // A crash leaves half a row.
    const tokens = tokensOf({ ...found, requests: 1 });
    if (!found || !(found.time > cursor.before) || contextSizeOf(tokens) === 0) continue;
    const { id, time } = found;
    const known = recent.find((other) => other.id === id);
    const request = { ...tokens, time, isAside: isAside || found.isAside };
    if (known) {
      if (tokens.output > known.output)
        requests.push({ ...request, ...tokensOf({ output: tokens.output - known.output }) });
      Object.assign(known, { time, output: Math.max(known.output, tokens.output) });
      continue;
    }
    recent.push({ id, time, output: tokens.output });
    if (recent.length > RECENT_REQUESTS) cursor.before = Math.min(Number(recent.shift()?.time), time - 1);
    requests.push(request);
    if (request.isAside) continue;
    Object.assign(request, { opensTurn: notes.opensTurn, compacted: notes.compacted });
    Object.assign(notes, { opensTurn: undefined, compacted: undefined });
  }
  return requests;
}

/**
 * The time of the last request before the turn in which we first saw a session. Those up to it were copied from the
 * session that it was forked from, or made before the project had a state.
 * @type {(requests: Reported[], after: RowNotes, firstSeen: number) => number}
 */
function endOfEarlierTurns(requests, after, firstSeen) {
  const own = requests.filter((request) => !request.isAside);
  return own.findLast(({ time }, i) => time < firstSeen && (own[i + 1] ?? after).opensTurn)?.time ?? 0;
}

/**
 * The cursors of a session's transcripts, the main one's first.
 * @type {(tally: Tally, files: string[]) => Cursor[]}
 */
function cursorsOf(tally, files) {
  const { cursors = [], forgotten: before = 0 } = tally;
  // A host may move a transcript to another folder.
  const known = new Map(cursors.map((cursor) => [nodePath.basename(cursor.file), cursor]));
  const listed = files.flatMap((file, i) => {
    const cursor = known.get(nodePath.basename(file));
    known.delete(nodePath.basename(file));
    if (cursor) return { ...cursor, file };
    return i === 0 || changedAt(file) > before ? { file, offset: 0, recent: [], before, notes: {} } : [];
  });
  return [...listed, ...known.values()];
}

/** @param {string} file */
const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Keeps the main cursor, and those of the sub-agents that were active last.
 * @type {(tally: Tally, cursors: Cursor[]) => void}
 */
function keepCursors(tally, [main, ...others]) {
  /** @param {Cursor} cursor */
  const lastActive = ({ recent }) => recent.at(-1)?.time ?? 0;
  const dropped = others.sort((a, b) => lastActive(b) - lastActive(a)).splice(MAX_CURSORS - 1);
  if (dropped.length > 0) tally.forgotten = Math.max(tally.forgotten ?? 0, lastActive(dropped[0]));
  tally.cursors = [main, ...others];
}

/**
 * Records the requests that a session's transcripts have gained.
 * @param {Project} project
 * @param {string | undefined} session
 * @param {Meter | undefined} meter
 * @param {{file?: unknown, window?: number, endsTurn?: boolean, unsaved?: Reported[]}} known `unsaved` stands in for
 *   the transcript of a session that has none
 */
export function recordTranscripts(project, session, meter, { file, unsaved = [], ...moment } = {}) {
  if (!session || !meter) return;
  recordRequests(project, session, { ...moment, host: meter }, (tally, { firstSeen = Date.now() }) => {
    /** @type {(path: unknown) => path is string} */
    const isThere = (path) => typeof path === "string" && fs.existsSync(path);
    const path = [file, tally.cursors?.[0]?.file].find(isThere) ?? meter.find?.(session);
    if (!isThere(path)) return unsaved.map((request) => ({ ...request, ...tokensOf(request) }));
    const [main, ...others] = cursorsOf(tally, [path, ...(meter.subagentFiles?.(path, session) ?? [])]);
    const requests = readOn(meter, main, session, false);
    // A host may write its last row a moment after it has started the hook.
    for (let waited = 0; moment.endsTurn && main.notes.isOver === false && waited < LAST_ROW_WAIT_MS; waited += 20) {
      pause(20);
      requests.push(...readOn(meter, main, session, false));
    }
    // A tally that was swept away has counted all but this turn.
    const seen = Date.now() - firstSeen < SWEPT_AFTER_MS ? firstSeen : Date.now();
    if (requests.length > 0) tally.since ??= endOfEarlierTurns(requests, main.notes, seen);
    tally.window = main.notes.window ?? tally.window;
    const aside = others.flatMap((cursor) => readOn(meter, cursor, session, true));
    keepCursors(tally, [main, ...others]);
    return [...requests, ...aside].filter(({ time }) => time > (tally.since ?? 0)).sort((a, b) => a.time - b.time);
  });
}
