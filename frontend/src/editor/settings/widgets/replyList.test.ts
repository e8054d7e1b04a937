import { expect, it } from "vitest";
import type { Attachment } from "../../../api/types";
import { kinds, onlyStart } from "../../document/flows.fixture";
import { type FlowDocument, getNode, type KindRules } from "../../document/model";
import { addNode, newNode } from "../../document/nodes";
import { placementAfter } from "../../document/placement";
import { setSettings } from "../../document/settings";
import type { Known } from "./paging";
import { withReplyList } from "./replyList";

const NAMES: Known[] = [
  { expression: "http_request.body.tags", type: "list", length: 9, sample: null },
  { expression: "http_request.body.data", type: "list", length: 2, sample: null, columns: ["id"] },
];
const DATA = "{{ http_request.body.data }}";

function add(flow: FlowDocument, kind: string, after = "http_request"): FlowDocument {
  const node = newNode(flow, kinds.get(kind) as KindRules);
  return addNode(flow, kinds, node, placementAfter(flow, kinds, getNode(flow, after)));
}

const fetching = addNode(
  onlyStart,
  kinds,
  { id: "http_request", kind: "http" },
  { after: { from: "start" } },
);
const settled = (flow: FlowDocument, id: string, attachments: Attachment[] = []) =>
  withReplyList({ flow, attachments }, id, NAMES);

it("gives a new step the reply's rows in place of an input without a file", () => {
  expect(getNode(settled(add(fetching, "loop"), "loop"), "loop").config?.items).toBe(DATA);
  expect(getNode(settled(add(fetching, "lookup"), "lookup"), "lookup").config).toEqual({
    items: DATA,
    table: "{{ rows }}",
  });
  const looping = setSettings(add(fetching, "loop"), kinds, "loop", { items: DATA });
  expect(getNode(settled(add(looping, "dedupe"), "dedupe"), "loop").config?.items).toBe("{{ dedupe }}");
});

it("leaves an input that has a file, or that the next step went through", () => {
  const looping = add(fetching, "loop");
  expect(settled(looping, "loop", [{ input: "rows" } as Attachment])).toBe(looping);
  const between = add(looping, "dedupe");
  expect(settled(between, "dedupe")).toBe(between);
});
