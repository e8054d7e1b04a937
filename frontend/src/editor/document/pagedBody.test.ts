import { expect, it } from "vitest";
import { kinds, onlyStart } from "./flows.fixture";
import { type FlowDocument, getNode } from "./model";
import { addNode } from "./nodes";
import { isListRead, setPaging } from "./pagedBody";

function reading(value: string): FlowDocument {
  const get = { id: "get", kind: "http", output_variable: "reply", fallback: { body: { data: [1] } } };
  const flow = addNode(onlyStart, kinds, get, { after: { from: "start" } });
  return addNode(
    flow,
    kinds,
    { id: "say", kind: "template", config: { text: value } },
    { after: { from: "get" } },
  );
}

const paged = (flow: FlowDocument, list?: string) =>
  setPaging(flow, kinds, "get", { page_items: list && `{{ page.body${list} }}` });
const textOf = (flow: FlowDocument) => getNode(flow, "say").config?.text;

it.each([
  [".data", "{{ get.body.data }} get.body.data", "{{ get.body }} get.body.data"],
  [".data", "{{ reply.body.data[0].name }}", "{{ reply.body[0].name }}"],
  [".data", '{{ get["body"].data | length }}', '{{ get["body"] | length }}'],
  [".data", '{{ [get] | map(attribute="body.data") }}', '{{ [get] | map(attribute="body") }}'],
  [".data", "{{ get.body.database }} {{ rows.body.data }}", "{{ get.body.database }} {{ rows.body.data }}"],
  ['.d["all rows"]', '{{ get.body.d["all rows"] }}', "{{ get.body }}"],
])("has the readers of a list follow when paging starts and stops (%#)", (list, whole, inPages) => {
  const flow = paged(reading(whole), list);
  expect(textOf(flow)).toBe(inPages);
  expect(textOf(paged(flow))).toBe(whole);
});

it("has the readers follow to another list, and reshapes the fallback", () => {
  const flow = reading("{{ get.body.data }} {{ get.body.tags }}");
  expect(textOf(paged(paged(flow, ".data"), ".tags"))).toBe("{{ get.body }} {{ get.body }}");
  expect(getNode(paged(flow, ".data"), "get").fallback).toEqual({ body: [1] });
  expect(getNode(paged(paged(flow, ".data")), "get").fallback).toEqual({ body: { data: [1] } });
  expect(["tags", "users"].map((key) => isListRead(flow, kinds, "get", `{{ page.body.${key} }}`))).toEqual([
    true,
    false,
  ]);
});
