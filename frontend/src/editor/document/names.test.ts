import { expect, it } from "vitest";
import { expressionSpans, renameInTemplate } from "./expressions";
import { fieldRefusal, renameField } from "./fieldRenaming";
import { kinds, triage, wires } from "./flows.fixture";
import { fieldsOwner } from "./keyRenaming";
import { getNode, type Kinds } from "./model";
import { freshName, nameRefusal } from "./names";
import { renameElement, renameNode, renameVariable } from "./renaming";
import { setNodeKey, setSettings } from "./settings";

it.each([
  ["a {{ a }} {{a.a}}", "a {{ b }} {{b.a}}"],
  ["{{ x[a] ~ 'a' ~ \"a }}\" ~ a }}", "{{ x[b] ~ 'a' ~ \"a }}\" ~ b }}"],
  ["{{ x | a(a=a) }} {{ x is not a }} {{ a == aa }}", "{{ x | a(a=b) }} {{ x is not a }} {{ b == aa }}"],
  ["{{ {'k': {'j': a}} }} a", "{{ {'k': {'j': b}} }} a"],
  ["{{ '{{' }} a }}", "{{ '{{' }} a }}"],
])("renames only what %s reads", (before, after) => {
  expect(renameInTemplate(before, (name) => (name === "a" ? "b" : undefined))).toBe(after);
});

it("finds no expression in braces that never close", () => {
  expect(expressionSpans("{ a } {{ b")).toEqual([]);
});

it("rewrites edges, parents and references when a node is renamed, but no schema", () => {
  let flow = setSettings(triage(), kinds, "model", { schema: { description: "{{ loop }}" } });
  flow = renameNode(
    setNodeKey(flow, "output", "guardrail", "{{ loop | length > 0 }}"),
    kinds,
    "loop",
    "each",
  );
  expect(wires(flow)).toEqual(expect.arrayContaining(["start>each", "each.body>model", "text>each"]));
  expect(getNode(flow, "model")).toMatchObject({
    parent: "each",
    config: { schema: { description: "{{ loop }}" } },
  });
  expect(getNode(flow, "output")).toMatchObject({
    config: { value: "{{ each }}" },
    guardrail: "{{ each | length > 0 }}",
  });
});

it("rewrites the settings that a kind declares templates, and all those of a kind that is not installed", () => {
  const settings = { properties: { to: { "x-fill": "text" }, cover: { type: "string" } } };
  const withFax = Object.assign(new Map(kinds).set("fax", { ...kinds.get("template"), settings }), kinds);
  const config = { to: "{{ rows }}", cover: "{{ rows }}" };
  const flow = { ...triage(), nodes: [...triage().nodes, { id: "send", kind: "fax", config }] };
  const renamed = (known: Kinds) => getNode(renameVariable(flow, known, "rows", "leads"), "send").config;
  expect(renamed(withFax)).toEqual({ to: "{{ leads }}", cover: "{{ rows }}" });
  expect(renamed(kinds)).toEqual({ to: "{{ leads }}", cover: "{{ leads }}" });
});

it("rewrites references when an input is renamed", () => {
  expect(getNode(renameVariable(triage(), kinds, "rows", "leads"), "loop").config?.items).toBe("{{ leads }}");
});

it("keeps a loop's key reading its own row when the element is renamed", () => {
  const flow = setSettings(triage(), kinds, "loop", { key: "{{ item.order }}" });
  expect(getNode(renameElement(flow, kinds, "loop", "row"), "loop").config?.key).toBe("{{ row.order }}");
});

it("makes names that are readable and free", () => {
  const names = ["Text", "2024 Café leads", "Item", "表"].map((words) => freshName(triage(), words));
  expect(names).toEqual(["text_3", "cafe_leads", "item_2", "rows_2"]);
});

it.each(["", "two words", "1st", "item", "rows", "model"])("refuses the name %j", (name) => {
  expect(nameRefusal(triage(), name)).toBeDefined();
});

it("rewrites where a field's choices come from, and the readers of a Table's column", () => {
  const columns = { properties: { part: {}, unit: { enum: "{{ rows }}" } }, required: ["part"] };
  const schema = { properties: { part: {}, lines: { type: "array", items: columns } } };
  const text = "{{ model.part }} {{ model.lines[0].part }} {{ model.lines | map(attribute='part') }}";
  let flow = setSettings(setSettings(triage(), kinds, "model", { schema }), kinds, "text", { text });
  flow = renameField(
    renameVariable(flow, kinds, "rows", "units"),
    kinds,
    fieldsOwner("model", "lines"),
    "part",
    "sku",
  );
  expect(getNode(flow, "model").config?.schema).toEqual({
    properties: {
      part: {},
      lines: {
        type: "array",
        items: { properties: { sku: {}, unit: { enum: "{{ units }}" } }, required: ["sku"] },
      },
    },
  });
  expect(getNode(flow, "text").config?.text).toBe(
    '{{ model.part }} {{ model.lines[0].sku }} {{ model.lines | map(attribute="sku") }}',
  );
  expect(fieldRefusal(flow, kinds, fieldsOwner("model", "lines"), "sku", "unit")).toContain("there already");
});
