interface Process {
  pid: number;
  /** Names the set of processes in which pid has its meaning. */
  space: string;
}

/** A folder that is reached only through folder/read.js and folder/write.js. */
interface Folder {
  dir: string;
  /** Set once it is known not to be a link to somewhere else. */
  checked?: boolean;
  /** The mode for its files, set once it is ready for a write. */
  mode?: number;
  /** It is a store, which needs no ignore file of its own. */
  isStore?: boolean;
  /** The state folder that such a store lies in. */
  within?: Folder;
}

/** A git checkout, as its files describe it. */
interface Checkout {
  top: string;
  /** Its own git directory, and the one that it shares with the other worktrees. */
  gitDir: string;
  commonDir: string;
}

/** The files of one write to a store, until it is committed. */
interface Transaction {
  lock: Lock;
  /** A file that still has the text `unless` by then is left alone. */
  files: Map<string, { value: unknown; unless?: string }>;
  afterCommit: (() => void)[];
  /** The locks of files outside the store, which are held to its end. */
  locks: Map<string, Lock>;
}

/** A lock that is held. */
interface Lock {
  /** The path of the locked file. */
  file: string;
  /** Throws if the lock has been taken away. */
  confirm(): void;
  /** Keeps long work from being taken for a stall. */
  renew(): void;
  release(): void;
}
