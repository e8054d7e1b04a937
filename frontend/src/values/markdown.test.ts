import { expect, test } from "vitest";
import { isMarkdown } from "./markdown";

test.each([
  "# Report\r\n\r\nAll is well.",
  "Intro\n## Kettle",
  "a | b\n--- | ---\n1 | 2",
  "Likes:\n- quick\n- quiet",
  "1. Boil\n\n2. Pour",
  "It is **urgent**.",
  "See [the page](https://example.com/a).",
  "```\ncode\n```",
])("%j is Markdown", (text) => expect(isMarkdown(text)).toBe(true));

test.each([
  "2*3*4 = 24, x**2 + y**2",
  "# of rows: 5\n# of columns: 2",
  "#1 seller\n#hashtag",
  "# 5",
  "snake_case_name and _private_",
  "card ****1234****",
  "src/**/a/**/b",
  "* Terms apply",
  "a | b\n-----",
  '{"note": "it is **urgent**"}',
  "<!DOCTYPE html>\n- a\n- b",
])("%j is plain text", (text) => expect(isMarkdown(text)).toBe(false));
