interface ToolCall {
  args: JsonObject;
  store: Store;
  caller: Caller;
  origin: Origin;
  server: { protocolVersion: string; writes: number; stateSeen?: import("../../session/deleted-state.js").StateSeen };
}

interface Tool {
  name: string;
  description: string;
  properties?: JsonObject;
  required?: string[];
  /** Arguments that it accepts without showing them. */
  unlisted?: string[];
  annotations?: JsonObject;
  eager?: boolean;
  /** It is shown once there is a sub-state to merge. */
  merges?: boolean;
  call(call: ToolCall): unknown;
}
