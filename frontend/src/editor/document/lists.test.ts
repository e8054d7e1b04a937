import { expect, it } from "vitest";
import type { JsonObject } from "../../api/json";
import { completed, followed } from "./fallback";
import { renameField } from "./fieldRenaming";
import { kinds, onlyStart } from "./flows.fixture";
import { fieldsOwner } from "./keyRenaming";
import { type FlowDocument, getNode, type KindRules } from "./model";
import { addNode, newNode } from "./nodes";
import { openDocument } from "./open";
import { placementAfter } from "./placement";
import { nodeRefusal, renameElement, renameNode } from "./renaming";
import { setNodeKey, setSettings } from "./settings";

function add(flow: FlowDocument, kind: string, after: string, settings: JsonObject = {}): FlowDocument {
  const node = newNode(flow, kinds.get(kind) as KindRules);
  const added = addNode(flow, kinds, node, placementAfter(flow, kinds, getNode(flow, after)));
  return setSettings(added, kinds, node.id, settings);
}

const LINES = { type: "array", items: { properties: { name: {}, part: {} } } };

/** A loop that collects rows from a model's Table, which is then flattened. Output reads those rows. */
function invoices(value: string): FlowDocument {
  let flow = add(onlyStart, "loop", "start", { collect: "row" });
  const model = { id: "read", kind: "llm", config: { schema: { properties: { lines: LINES } } } };
  flow = addNode(flow, kinds, model, {
    parent: "loop",
    after: { from: "loop", port: "body" },
    before: "loop",
  });
  return add(add(flow, "flatten", "loop", { field: "read.lines" }), "output", "flatten", { value });
}

const settingsOf = (flow: FlowDocument, setting: string) =>
  Object.fromEntries(
    flow.nodes.flatMap(({ id, config }) => (config?.[setting] ? [[id, config[setting]]] : [])),
  );

it("passes the list on through each step that is put on a wire, up to the Output", () => {
  let flow = add(add(onlyStart, "loop", "start"), "output", "loop");
  flow = add(add(add(flow, "dedupe", "start"), "group", "loop"), "loop", "group");
  expect(settingsOf(flow, "items")).toEqual({
    dedupe: "{{ rows }}",
    loop: "{{ dedupe }}",
    group: "{{ loop }}",
    loop_2: "{{ group }}",
  });
  expect(settingsOf(flow, "value")).toEqual({ output: "{{ loop_2 }}" });
  expect(settingsOf(add(flow, "llm", "loop_2"), "value")).toEqual({ output: "{{ model }}" });
  expect(settingsOf(add(flow, "template", "loop_2"), "value")).toEqual({ output: "{{ loop_2 }}" });
});

it("looks a fetched list up in the list input that nothing else uses", () => {
  const get = { id: "get", kind: "http", config: { page_items: "{{ page.body }}" } };
  const flow = add(addNode(onlyStart, kinds, get, { after: { from: "start" } }), "lookup", "get");
  expect(getNode(flow, "lookup").config).toEqual({ items: "{{ get.body }}", table: "{{ rows }}" });
});

it("keeps a step from taking a column's place in collected rows, and gives one back that it had taken", () => {
  const flow = invoices("{{ loop[0].total }} {{ loop[0].read }} {{ loop[0].read_2 }}");
  expect(nodeRefusal(flow, kinds, "read", "name", ["name", "total"])).toContain("a column called “name”");
  expect(nodeRefusal(flow, kinds, "read", "total")).toContain("a column called “total”");
  const renamed = renameNode(flow, kinds, "read", "scan", ["read", "total"]);
  expect(getNode(renamed, "output").config?.value).toBe(
    "{{ loop[0].total }} {{ loop[0].scan }} {{ loop[0].read }}",
  );
  expect(getNode(renamed, "flatten").config?.field).toBe("scan.lines");
});

it("renames the column of a plain item with the element, but no column of a row", () => {
  const flow = invoices("{{ loop[0].item }} {{ flatten[0].item }}");
  const read = (isPlain: boolean) =>
    getNode(renameElement(flow, kinds, "loop", "url", isPlain), "output").config?.value;
  expect(read(true)).toBe("{{ loop[0].url }} {{ flatten[0].url }}");
  expect(read(false)).toBe("{{ loop[0].item }} {{ flatten[0].item }}");
});

it("tells a flattened column from its parent's column of the same name", () => {
  const flow = invoices(
    "{{ flatten[0].name }} {{ flatten[0].name_2 }} {{ flatten[0].part }} {{ loop[0].read.lines[0].name }}",
  );
  const renamed = (from: string, to: string) =>
    getNode(renameField(flow, kinds, fieldsOwner("read", "lines"), from, to, ["name", "file"]), "output")
      .config?.value;
  expect(renamed("name", "title")).toBe(
    "{{ flatten[0].name }} {{ flatten[0].title }} {{ flatten[0].part }} {{ loop[0].read.lines[0].title }}",
  );
  expect(renamed("part", "file")).toContain("{{ flatten[0].file_2 }}");
});

it("renames a field in the answers of a step's examples, and leaves their inputs alone", () => {
  const example = (key: string) => ({
    input: { name: "{{ read.lines }}" },
    answer: { lines: [{ [key]: "Bolt" }] },
  });
  const flow = setSettings(invoices(""), kinds, "read", { examples: [example("name")] });
  const renamed = renameField(flow, kinds, fieldsOwner("read", "lines"), "name", "title");
  expect(getNode(renamed, "read").config?.examples).toEqual([example("title")]);
});

it("keeps a fallback of null, and adds to one only the fields that it lacks", () => {
  expect(
    getNode(openDocument(setNodeKey(invoices(""), "read", "fallback", null), kinds).flow, "read").fallback,
  ).toBeNull();
  expect(completed({ body: "", status: 0 }, { body: { name: "" }, status: null, headers: {} })).toEqual({
    body: { name: "" },
    status: 0,
    headers: {},
  });
  const before = { mood: "", gone: "", typed: "" };
  expect(followed({ ...before, typed: "x" }, before, { mood: "", stars: null })).toEqual({
    mood: "",
    typed: "x",
    stars: null,
  });
});
