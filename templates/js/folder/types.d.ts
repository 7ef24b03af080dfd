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
}

/** A lock that is held. */
interface Lock {
  /** The path of the locked file. */
  file: string;
  /** Throws if the lock has been taken away. */
  confirm(): void;
}
