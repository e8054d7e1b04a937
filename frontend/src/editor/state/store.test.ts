import { afterEach, expect, it, vi } from "vitest";
import { onlyStart } from "../document/flows.fixture";
import { createEditorStore } from "./store";

function naming() {
  const store = createEditorStore({ flow: onlyStart });
  return {
    store,
    name: () => store.state.getState().flow.name,
    rename: (name: string, typing?: string) => store.edit((flow) => ({ ...flow, name }), { typing }),
  };
}

afterEach(() => {
  vi.useRealTimers();
});

it("undoes a burst of typing at once, but not the typing before a pause", () => {
  vi.useFakeTimers();
  const { store, name, rename } = naming();
  for (const text of ["a", "ab"]) rename(text, "name");
  vi.advanceTimersByTime(5000);
  for (const text of ["abc", "abcd"]) rename(text, "name");
  store.undo();
  expect(name()).toBe("ab");
  store.redo();
  expect(name()).toBe("abcd");
});

it("makes no undo entry for selecting, or for an edit that changes nothing", () => {
  const { store, name, rename } = naming();
  rename("a");
  rename("a");
  store.select({ node: "start" });
  store.undo();
  expect(name()).toBeUndefined();
});

it("starts a new entry for typing that follows an undo", () => {
  const { store, name, rename } = naming();
  rename("a");
  rename("ab", "name");
  store.undo();
  rename("ac", "name");
  store.undo();
  expect(name()).toBe("a");
});
