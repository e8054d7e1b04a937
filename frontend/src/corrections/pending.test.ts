import { expect, test, vi } from "vitest";
import { allSaved, countPending, track } from "./pending";

vi.stubGlobal("window", new EventTarget());

test("the wait covers changes that join the queue meanwhile", async () => {
  const saved: string[] = [];
  const later = (name: string) => new Promise((resolve) => setTimeout(() => resolve(saved.push(name))));
  track(later("first").then(() => track(later("second"))));
  await allSaved();
  expect([saved, countPending()]).toEqual([["first", "second"], 0]);
});

test("a refusal stops what waited for it, and nothing later", async () => {
  track(Promise.resolve(false));
  await expect(allSaved()).rejects.toThrow("not saved");
  await allSaved();
});
