/** The skill that a session invoked last, and the task that it has begun for it. */
interface Invocation {
  skill: string;
  task?: string;
}

/** Where a write goes. */
interface Target {
  store: Store;
  /** The caller's before this write. */
  from: Store;
  invoked?: Invocation;
  /** The session is bound to that task if the write is accepted. */
  moves: boolean;
}

/** Who makes a call. */
interface Caller {
  session?: string;
  /** The sub-agent that acts. */
  agent?: unknown;
  tools: ToolNames;
  /** Our server or plugin in that session, whose end is the end of its holds. */
  server?: Process;
}

/** bindings/SESSION.json; docs/guide/tasks.md describes the members. */
interface Binding {
  task?: string;
  returnTo?: string[];
  parent?: string;
  agent?: string;
  fork?: boolean;
}

/** What a session has been told of a task. */
interface Told {
  task?: string;
  revision?: number;
  /** The fingerprint of the schema that the state was last held against. */
  spec?: string;
  briefed?: boolean;
  held?: boolean;
  finished?: boolean;
}

/** A `{state_patch}` object found in a text. */
interface Block {
  /** The write tool's arguments. */
  args: JsonObject;
  text: string;
  end: number;
}

/** What a hook has to say: to the model, to the person, or as plain output. */
interface HookAnswer {
  context?: string;
  notice?: string;
  plain?: string;
  /** Why the call or the request must not go ahead. */
  denial?: string;
  /** For the coming request alone. */
  aside?: string;
  /** Takes the place of all history. */
  frame?: string;
}

/** Something that the host told the model once, and that it must still obey after a cut. */
interface Order {
  /** Begins a sentence, as `The skill "review"` does. */
  label: string;
  /** "" ends an earlier order with the same label. */
  text: string;
  /** How to load it again, as a sentence. Without that it is kept whole, however long. */
  reload?: string;
  /** The text is a file's, and so is quoted: it must not pass as part of the frame. */
  isData?: boolean;
  /** The skill whose text it is. */
  skill?: string;
}

/** An estimate of what a session has cost, and of what it would have cost with no cuts. */
interface Ledger {
  spent: number;
  uncut: number;
  requests: number;
  /** `requests` at the last cut. */
  lastCut?: number;
  /** The steps of the present history that are booked, and the size of it that is in the cache. */
  steps: number;
  cached: number;
  /** How much more history the uncut session has. */
  shed: number;
  /** The size of our frame and notes. */
  added: number;
  /** The coming request finds no cache. */
  cold: boolean;
  /** What expired caches have added to the cost of the present history. */
  coldRent: number;
  /** The size of the latest patch, and whether the last that we asked for took a request of its own. */
  patchChars: number;
  patchesAlone?: boolean;
  /** That one came only after a denial; and any call has been denied. */
  neededDenial?: boolean;
  wasDenied?: boolean;
}

interface Action {
  tool: string;
  input: JsonObject;
}

/** A task's bounded.json: what start, stop, resume and reset have asked for. */
interface Switch {
  /** The forks of the bounded session, which are bounded too while `of` names that session and its start. */
  forks?: { of: string; sessions: string[] };
  active: boolean;
  /** Stopped, although the spec bounds every session. */
  paused?: boolean;
  /** The bounded session; null until the next one prompts. */
  session: string | null;
  /** The session whose bounding a resume takes over. */
  previous?: string | null;
  source?: string;
  /** Counts the commands. The other two hold its value at the latest start and reset. */
  serial: number;
  started: number;
  reset: number;
}

/** When a cut was made, and the size of the history that it dropped. */
interface CutMade {
  time: number;
  chars: number;
}

/** A task's runs/SESSION.json: one bounded session. */
interface Bounding {
  serial: number;
  objective: string;
  later: string[];
  laterIsShortened?: boolean;
  pendingAction: Action | null;
  cuts: number;
  droppedChars: number;
  /** Whether the session has been told the procedure and the gate. */
  briefed: boolean;
  /** The size of history now, and at the last cut. */
  size: number;
  base: number;
  /** The step with the latest patch since that cut; true while that step is still going on. */
  fresh: string | boolean;
  seenRevision: number;
  lastEntry: string;
  /** The last entry of each request that was answered with a denial. */
  denials: string[];
  /** The size of history up to which the gate has given way. */
  yieldUntil: number;
  /** Where a cut is a reset: the last entry that is saved, and the entries after which it was asked for. */
  savedThrough?: string;
  resetNotes?: { fresh: string | boolean; after: string[] };
  /** The newest cuts, for the recorder of usage, which may read the requests around them much later. */
  made?: CutMade[];
  orders?: Order[];
  ledger?: Ledger;
  /** The size that a frame would have now. */
  frameChars?: number;
  reviewedAt?: number;
  /** The ledger's count of requests when a note asked for a patch, until one comes. */
  asked?: number;
  /** The note has been ignored, so the gate denies. */
  overdue?: boolean;
  /** What the last cut changed, and the last step that it dropped, until history shows that the host made it. */
  undo?: { at: number; id: string; before: Partial<Bounding> };
}
