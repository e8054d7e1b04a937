import { expect, it } from "vitest";
import type { Name } from "../../../api/types";
import { insertionAt, offerAt } from "./typing";

const NAMES = [
  ['item["First Name"]', "First Name"],
  ["item.text", "text"],
  ["item", "item"],
  ["context", "context"],
].map(([expression, label]) => ({ expression, label }) as Name);

/** The text once the best offer at ^ has been taken. */
function completed(marked: string): string | undefined {
  const text = marked.replace("^", "");
  const offer = offerAt(text, marked.indexOf("^"), NAMES);
  const best = offer?.names[0];
  return best && text.slice(0, offer.from) + best.insert + text.slice(offer.to);
}

it.each([
  ["Hi {{^", 'Hi {{ item["First Name"] }}'],
  ["{{ item.^", '{{ item["First Name"] }}'],
  ["{{ item.first^ }}", '{{ item["First Name"] }}'],
  ['{{ item["First N^', '{{ item["First Name"] }}'],
  ["{{ tex^", "{{ item.text }}"],
  ["{{ item^ }}", "{{ item }}"],
  ["{{ item.te^st | upper }}", "{{ item.text | upper }}"],
  ["{{ con^ and {{ item }}", "{{ context }} and {{ item }}"],
  ["{{ item }} {{ 'a' ~ con^", "{{ item }} {{ 'a' ~ context }}"],
])("completes %s", (marked, text) => {
  expect(completed(marked)).toBe(text);
});

it.each([
  "item^",
  "{^{",
  "{{ item }} it^",
  "{{ item }^}",
  "{{ item | te^",
  "{{ 'it^",
  "{{ item ^",
  "{{ zzz^",
])("offers nothing at %s", (marked) => {
  expect(completed(marked)).toBeUndefined();
});

it("inserts a bare name inside an expression, and a whole expression elsewhere", () => {
  expect([0, 3, 6].map((at) => insertionAt("{{  }}", at, "a"))).toEqual(["{{ a }}", "a", "{{ a }}"]);
});
