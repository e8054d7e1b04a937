import { asObject, writeJson } from "../../api/json";

export interface Input {
  name: string;
  type: string;
  /** As JSON. None if it must be given. */
  fallback?: string;
}

/** From a start node's `inputs`, which in a draft may hold anything. */
export function declaredInputs(inputs: unknown): Input[] {
  return Object.entries(asObject(inputs)).map(([name, input]) => {
    const { type, default: fallback } = asObject(input);
    return { name, type: String(type ?? "any"), fallback: writeJson(fallback) || undefined };
  });
}

const bare = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** For each input the column of its name, or else one that differs only as "First Name" does from first_name. */
export function likeliestColumns(inputs: Input[], columns: string[]): Map<string, string> {
  return new Map(
    inputs.flatMap(({ name }) => {
      const column = columns.includes(name) ? name : columns.find((each) => bare(each) === bare(name));
      return column === undefined ? [] : [[name, column]];
    }),
  );
}
