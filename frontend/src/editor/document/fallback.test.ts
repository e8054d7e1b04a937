import { expect, it } from "vitest";
import { completed, followed } from "./fallback";

const FIELDS = { score: null, topic: "", mood: "" };

it("gives a text fallback the fields that its step has gained, and keeps the text in one", () => {
  const kept = { score: null, topic: "unknown", mood: "" };
  expect(followed("unknown", "", FIELDS)).toEqual(kept);
  expect(completed("unknown", FIELDS)).toEqual(kept);
  expect(followed("{{ item.text }}", "", { topic: "" })).toEqual({ topic: "{{ item.text }}" });
  expect(followed("unknown", "", { score: null })).toEqual({ score: null });
});

it("leaves an expression that may give all the fields", () => {
  expect(completed("{{ earlier }}", FIELDS)).toBe("{{ earlier }}");
  expect(followed("{{ earlier }}", { topic: "" }, FIELDS)).toBe("{{ earlier }}");
});
