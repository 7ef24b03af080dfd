// The types of the usage recorder. docs/usage.md has the formats.

/** `input` leaves out what was read from the cache or written to it. */
interface Tokens {
  requests: number;
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** One request, as its host reported it. */
interface Reported extends Tokens {
  time: number;
  /** It is a sub-agent's or a summary's, so its context is not the session's. */
  isAside?: boolean;
  /** It is the first after a prompt; and the first after a compaction, which a cut may be too. */
  opensTurn?: boolean;
  compacted?: boolean;
}

/** What the estimate needs to know of a host. */
interface UncutHost {
  /** The size of our text in each request. */
  ownChars: number;
  /** The context at which the host compacts, in tokens. */
  compactsAt(window?: number): number;
}

/** How a host's transcripts give its usage. */
interface Meter extends UncutHost {
  /** A session's transcript, where no payload names it. */
  find?(session: string): string | undefined;
  subagentFiles?(file: string, session: string): string[];
  /** The request in a row, if any. Rows with one id are of one request. */
  read(row: string, notes: RowNotes, session: string): (Partial<Reported> & { id: string; time: number }) | undefined;
}

/** What a transcript's earlier rows have said. The first two go to its next request. */
interface RowNotes {
  opensTurn?: boolean;
  compacted?: boolean;
  window?: number;
  /** The newest request has ended its turn. */
  isOver?: boolean;
}

/** What a plugin knows of a session's present request. */
interface RequestNotes {
  sentAt?: number;
  /** The requests of this turn from before the project had a state. */
  early?: Reported[];
  compacted?: boolean;
  window?: number;
}

/** How far a transcript has been read. */
interface Cursor {
  file: string;
  offset: number;
  /** Its newest requests, each with the output that is counted, and the time of the last that has left this list. */
  recent: { id: string; time: number; output: number }[];
  before: number;
  notes: RowNotes;
}

/** What bounding has done between two requests. Sizes are in characters. */
interface Mark {
  time: number;
  cuts: number;
  /** The history that came after the last request, at a cut. */
  unsent: number;
  /** What we have caused: history, the model's words, and whole requests. */
  chars: number;
  output: number;
  requests: number;
}

/** A session's last request, and the same with no cuts. */
interface Gauge {
  time: number;
  context: number;
  uncut: number;
  /** The smallest context so far, and the largest. */
  least: number;
  most: number;
  /** The provider has reported a cache. */
  caches: boolean;
  bounded: boolean;
}

/** sessions/SESSION-usage.json */
interface Tally {
  version: number;
  gauge?: Gauge;
  window?: number;
  /** The requests that wait for a task to begin. */
  held?: Reported[];
  /** Requests up to this time are not this session's to count. */
  since?: number;
  /** The main transcript's comes first. */
  cursors?: Cursor[];
  /** A transcript that has no cursor is counted up to this time. */
  forgotten?: number;
}

/** A request, as it enters a task's usage. `uncut` is missing if its session was not bounded. */
interface Booking {
  spent: Reported;
  uncut?: Tokens & { compactions: number };
  point?: Omit<Point, "request" | "session">;
}

interface Point {
  request: number;
  time: string;
  session: string;
  context: number;
  uncut: number;
  cuts?: number;
  compactions?: number;
}

/** A task's usage.json. */
interface Usage {
  version: number;
  spent: Tokens;
  cuts: number;
  compactions: number;
  estimate?: Tokens & { compactions: number };
  points: Point[];
}
