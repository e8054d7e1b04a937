import { writeJson } from "../api/json";
import type { FlowInput } from "../api/triggers";

const SAMPLES: Record<string, unknown> = { number: 1, boolean: true, list: ["a", "b"], object: {} };

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A call of the webhook, with a sample for each input that the caller has to give. */
export function sampleCommand(url: string, inputs: FlowInput[], given: object): string {
  const needed = inputs.filter(({ name, has_default }) => !has_default && !Object.hasOwn(given, name));
  const body = Object.fromEntries(needed.map(({ name, type }) => [name, SAMPLES[type] ?? "hello"]));
  return `curl ${quoted(`${url}?wait=30`)} \\\n  -H 'Content-Type: application/json' \\\n  -d ${quoted(writeJson(body))}`;
}
