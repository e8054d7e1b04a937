import { expect, test } from "vitest";
import { firstWay, type Known, lacksLinkHeader, listsIn, waysIn } from "./paging";

function field(
  path: string,
  type: Known["type"],
  sample: string | null = null,
  more: Partial<Known> = {},
): Known {
  return { expression: `page.${path}`, type, sample, length: null, ...more };
}

test.each([
  [
    [field("body.previous", "any"), field("body.next", "text", "https://a.test/?p=2")],
    "body.next",
    undefined,
  ],
  [[field("body.links.next.href", "text", "/items?p=2")], "body.links.next.href", undefined],
  [[field('body["@odata.nextLink"]', "text", "https://a.test/2")], 'body["@odata.nextLink"]', undefined],
  [[field("body.nextPageToken", "text", "Cg9")], "body.nextPageToken", "pageToken"],
  [[field("body.meta.next_cursor", "text", "Cg9")], "body.meta.next_cursor", "cursor"],
  [[field("body.next_page", "number", "2")], "body.next_page", "page"],
  [[field('headers["x-next-page"]', "text", "2")], 'headers["x-next-page"]', "page"],
  [[field("body.offset", "text", "itr7/rec2")], "body.offset", "offset"],
  [[field("body.paging.next.after", "text", "20")], "body.paging.next.after", "after"],
  [
    [field("body.done", "boolean", "false"), field("body.nextRecordsUrl", "text", "/q/2")],
    "body.nextRecordsUrl",
    undefined,
  ],
  [
    [
      field("body.next_page.offset", "text", "e"),
      field("body.next_page.path", "text", "/t?o=e"),
      field("body.next_page.uri", "text", "https://a.test/1/t?o=e"),
    ],
    "body.next_page.uri",
    undefined,
  ],
])("the field that leads on is chosen, with its parameter (%#)", (names, path, parameter) => {
  const way = waysIn(names).find(({ isLikely }) => isLikely);
  expect([way?.next, way?.parameter]).toEqual([`{{ page.${path} }}`, parameter]);
});

test("pages are counted from the reply's own number, and no way is guessed from an offset", () => {
  const likely = (...names: Known[]) => waysIn(names).find(({ isLikely }) => isLikely);
  expect(likely(field("body.page", "number", "0"), field("body.nbPages", "number", "3"))?.next).toBe(
    "{{ page.body.page + 1 if page.number < page.body.nbPages }}",
  );
  expect(likely(field("body.offset", "number", "0"))).toBeUndefined();
  expect(
    likely(field("body._shards.total", "number", "5"), field("body.done", "boolean", "true")),
  ).toBeUndefined();
  expect(likely(field("headers.link", "text", "</2>; rel=next"))?.label).toBe("The Link header");
});

const START = field("body.startAt", "number", "0");

test.each([
  [[START, field("body.isLast", "boolean", "false")], "page.seen if not page.body.isLast", "startAt"],
  [[START, field("body.total", "number", "7")], "page.seen if page.seen < page.body.total", "startAt"],
  [
    [field("body.total_pages", "number", "3")],
    "page.number + 1 if page.number < page.body.total_pages",
    "page",
  ],
  [[field("body.count", "number", "7")], "page.number + 1 if page.seen < page.body.count", "page"],
  [
    [field('headers["x-total-count"]', "text", "7")],
    'page.number + 1 if page.seen < page.headers["x-total-count"]',
    "page",
  ],
])("a reply that only says there is more is counted through (%#)", (names, next, parameter) => {
  const way = waysIn(names).find(({ isLikely }) => isLikely);
  expect([way?.next, way?.parameter]).toEqual([`{{ ${next} }}`, parameter]);
});

test("the list of rows comes before a longer list of words", () => {
  const names = [
    field("body.tags", "list", null, { length: 9 }),
    field("body.data", "list", null, { length: 2, columns: ["id"] }),
  ];
  expect(listsIn(names).map(({ label }) => label)).toEqual(["data · 2 items", "tags · 9 items"]);
});

test("a bare list is paged by number, unless it came with a Link header", () => {
  const bare = [field("body", "list", null, { length: 2 }), field("status", "number", "200")];
  const linked = [...bare, field("headers.link", "text", "</2>; rel=next")];
  expect(firstWay(bare)).toMatchObject({ next: "{{ page.number + 1 }}", parameter: "page" });
  expect(firstWay(linked)?.label).toBe("The Link header");
  expect([bare, linked, []].map(lacksLinkHeader)).toEqual([true, false, false]);
});
