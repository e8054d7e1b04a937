import { expect, test } from "vitest";
import { isFlowFile, readFlowFile } from "./flowFiles";

const FLOW = JSON.stringify({ format: 1, name: "Leads", nodes: [], edges: [] });
const padded = (size: number) => JSON.stringify({ nodes: [{ id: "x".repeat(size) }], format: 1 });

test.each([
  ["an export", "a.JSON", FLOW, true],
  ["an export with a byte order mark", "a.json", `\uFEFF${FLOW}`, true],
  ["an export that was cut short", "a.json", FLOW.slice(0, -5), true],
  ["a flow whose format comes last", "a.json", padded(5000), true],
  ["a list of flows", "a.json", `[${FLOW}]`, false],
  ["rows under a key", "a.json", '{"format": 2, "rows": [{"a": 1}]}', false],
  ["the nodes of some graph", "a.json", '{"nodes": [{"a": 1}], "edges": []}', false],
  ["a line of JSON Lines", "a.jsonl", FLOW, false],
])("whether a dropped file is a flow: %s", async (_, name, content, expected) => {
  expect(await isFlowFile(new File([content], name))).toBe(expected);
});

test("a file too large to be a flow is refused by its size", async () => {
  await expect(readFlowFile(new File([padded(30_000_000)], "a.json"))).rejects.toThrow("at most 5 MB");
});
