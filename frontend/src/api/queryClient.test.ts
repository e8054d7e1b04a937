import { QueryObserver } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { queryClient } from "./queryClient";

test.each([
  [0, undefined],
  [1000, "first"],
])(
  "with a gcTime of %d, a page that is left and opened again at once starts from %s",
  async (gcTime, shown) => {
    const open = () =>
      new QueryObserver(queryClient, { queryKey: ["draft", gcTime], queryFn: () => "first", gcTime });
    const page = open();
    const leave = page.subscribe(() => {});
    await page.refetch();
    leave();
    expect(open().getCurrentResult().data).toBe(shown);
  },
);
