import { expect, test } from "vitest";
import type { JsonObject } from "../../api/json";
import { below, centre, chain, drop, kinds, wires } from "./flows.fixture";
import { type FlowDocument, getNode, updateNode } from "./model";
import { renameReviewedField, review, setExits } from "./reviewForms";
import { setSettings } from "./settings";

const fields = (...names: string[]) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});
const configOf = (flow: FlowDocument, id: string) => getNode(flow, id).config ?? {};

/** A loop of a Model step "text", a question "text_2", and a text "text_3" that says this. */
function drafting(draft: JsonObject, text: string): FlowDocument {
  const steps: [string, string, JsonObject][] = [
    ["text", "llm", draft],
    ["text_2", "ask", { question: "", options: ["yes", "no"] }],
    ["text_3", "template", { text }],
  ];
  return steps.reduce(
    (flow, [id, kind, config]) => updateNode(flow, id, (node) => ({ ...node, kind, config })),
    chain(),
  );
}

test("one click makes a form, whose approved fields the next step reads", () => {
  const flow = review(drafting({ schema: fields("body") }, "{{ text.body }}"), kinds, "text_2", "text");
  expect(configOf(flow, "text_2")).toEqual({
    question: "Is this right?",
    schema: fields("body"),
    suggestion: "{{ text }}",
    exits: ["approve", "reject"],
  });
  expect(wires(flow).filter((wire) => wire.startsWith("text_2"))).toEqual([
    "text_2.approve>text_3",
    "text_2.reject>loop",
  ]);
  expect(configOf(flow, "text_3").text).toBe("{{ text_2.body }}");
  expect(wires(setExits(flow, kinds, "text_2", false))).toEqual(wires(chain()));
});

test("a form follows its step's fields until it is given its own", () => {
  let flow = review(drafting({ schema: fields("body") }, "{{ text.body }}"), kinds, "text_2", "text");
  flow = setSettings(flow, kinds, "text", { schema: fields("body", "subject") });
  flow = renameReviewedField(flow, kinds, "text", "body", "letter");
  expect(configOf(flow, "text_2").schema).toEqual(fields("letter", "subject"));
  expect(configOf(flow, "text_3").text).toBe("{{ text_2.letter }}");
  flow = setSettings(flow, kinds, "text_2", { schema: fields("letter") });
  flow = setSettings(flow, kinds, "text", { schema: fields("other") });
  expect(configOf(flow, "text_2").schema).toEqual(fields("letter"));
});

test("what reads a written answer goes on reading it as exits come and go", () => {
  const before = drafting({}, `{{ text_2 | upper }} {{ "text_2" ~ item.text_2 ~ text_22 }}`);
  const flow = setExits(before, kinds, "text_2", true);
  expect(configOf(flow, "text_3").text).toBe(
    `{{ text_2.text | upper }} {{ "text_2" ~ item.text_2 ~ text_22 }}`,
  );
  expect(configOf(setExits(flow, kinds, "text_2", false), "text_3")).toEqual(configOf(before, "text_3"));
  expect(configOf(review(drafting({}, "{{ text }}"), kinds, "text_2", "text"), "text_3").text).toBe(
    "{{ text_2.text }}",
  );
});

/** As `drafting`, and then a loop "loop_2" over its results, whose step "text_4" says this. */
function sendingLater(draft: JsonObject, collect: string, text: string): FlowDocument {
  const first = drafting(draft, "");
  let flow = drop(first, "loop", below(first, "loop"));
  flow = drop(flow, "template", centre(flow, "loop_2"));
  const configs: [string, JsonObject][] = [
    ["loop", { mode: "linked", items: "{{ rows }}", collect }],
    ["loop_2", { mode: "linked", items: "{{ loop }}" }],
    ["text_4", { text }],
  ];
  for (const [id, config] of configs) flow = updateNode(flow, id, (node) => ({ ...node, config }));
  return review(flow, kinds, "text_2", "text");
}

test.each([
  [{ schema: fields("body") }, "row", "item.text.body", "item.text_2.body", "item.text_2"],
  [{ schema: fields("body") }, "position", 'item["0"].body', 'item["1"].body', 'item["1"]'],
  [{}, "name", 'item.text ~ item["text"]', "item.text_2.text ~ item.text_2.text", "item.text_2"],
  [{}, "last", "item", "item", "item"],
])(
  "a later loop reads what was reviewed, of the rows that were not rejected (%#)",
  (draft, collect, before, after, answer) => {
    const flow = sendingLater(draft, collect, `{{ ${before} }}`);
    expect(configOf(flow, "text_4").text).toBe(`{{ ${after} }}`);
    expect(configOf(flow, "approved")).toEqual({
      items: "{{ loop }}",
      if: `{{ ${answer}.decision | default("") != "rejected" }}`,
    });
    expect(configOf(flow, "loop_2").items).toBe("{{ approved }}");
    expect(wires(flow).filter((wire) => wire.includes("approved"))).toEqual([
      "approved>loop_2",
      "loop.after>approved",
    ]);
  },
);

test.each(["rows[loop_index].email", "item.text_2.decision"])("no Filter is added before %s", (read) => {
  expect(configOf(sendingLater({}, "row", `{{ ${read} }}`), "loop_2").items).toBe("{{ loop }}");
});
