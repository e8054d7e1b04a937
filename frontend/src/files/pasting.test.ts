import { expect, test } from "vitest";
import { filesInClipboard, PASTED_NAME } from "./pasting";

function namesIn(text: string, ...files: File[]): string[] {
  const clipboard = { getData: () => text, files: files as unknown as FileList };
  return filesInClipboard(clipboard).map(({ name }) => name);
}

const picture = new File([""], "image.png", { type: "image/png" });

test("copied cells are taken as text, not as the picture that a spreadsheet adds", () => {
  expect(namesIn("a\tb\r\n1\t2\r\n", picture)).toEqual([PASTED_NAME]);
  expect(namesIn("name\r\nAda\r\n", picture)).toEqual([PASTED_NAME]);
});

test("copied files are taken, not the text of their names", () => {
  expect(namesIn("a.md\nb.md", new File([""], "a.md"), new File([""], "b.md"))).toEqual(["a.md", "b.md"]);
});

test("a phrase, a picture and copied steps are no list", () => {
  for (const text of ["", "two words\n", '{\n  "nodes": []\n}']) expect(namesIn(text, picture)).toEqual([]);
});
