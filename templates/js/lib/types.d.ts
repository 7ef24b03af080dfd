// biome-ignore lint/suspicious/noExplicitAny: states, schemas and payloads are checked at run time
type JsonObject = Record<string, any>;

type Path = (string | number)[];
