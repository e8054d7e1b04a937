import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";
import type { Reading } from "../../ui/typedValues";
import { findNode } from "../document/model";
import { setUnfinished, unfinishedIn, withoutUnfinished } from "../document/unfinished";
import { useEditor, useEditorState } from "../state/editor";

/** Names a place to type in: a node, and a path such as "schema/topic/name". */
export type Place = { node: string; field: string; label: string };

export type TypedText<T> = {
  place: Place;
  /** The document's value, as text. */
  text: string;
  read: (text: string) => Reading<T>;
  onValue: (value: T) => void;
  /** Waits for the field to be left, where every value on the way would have its own effects. */
  onLeave?: boolean;
};

/** State for an input whose text the document cannot always hold. Refused text stays, until fixed or discarded. */
export function useTypedText<T>({ place, text, read, onValue, onLeave }: TypedText<T>) {
  const { store } = useEditor();
  const { node, field, label } = place;
  const unfinished = unfinishedIn(useEditorState(({ flow }) => findNode(flow, node))).get(field);
  // As typed, since the document's value may be spelled differently: "1." is 1.
  const [typed, setTyped] = useState<string>();

  function take(next: string, isFinal: boolean) {
    const reading = next === text ? undefined : read(next);
    const message = reading?.refusal;
    const entry = message === undefined ? undefined : { label, text: next, message };
    store.amend((flow) => setUnfinished(flow, node, field, entry));
    if (reading && "value" in reading && message === undefined && (isFinal || !onLeave))
      onValue(reading.value);
  }

  function leave() {
    setTyped(undefined);
    if (onLeave && typed !== undefined) take(typed, true);
  }
  useWindowEvent("beforeunload", leave);

  return {
    value: unfinished?.text ?? typed ?? text,
    error: unfinished?.message,
    onChange({ target }: { target: { value: string } }) {
      setTyped(target.value);
      take(target.value, false);
    },
    onBlur: leave,
  };
}

export function useHasUnfinished({ node, field }: Place): boolean {
  return useEditorState(({ flow }) => unfinishedIn(findNode(flow, node)).has(field));
}

/** Also in the fields within it. */
export function useHasUnfinishedWithin({ node, field }: Place): boolean {
  return useEditorState(({ flow }) =>
    [...unfinishedIn(findNode(flow, node)).keys()].some((other) => `${other}/`.startsWith(`${field}/`)),
  );
}

/** For a row that is being removed, whose unfinished text would otherwise have no place to be seen. */
export function useForgetTyped(): (place: Omit<Place, "label">) => void {
  const { store } = useEditor();
  return ({ node, field }) => store.amend((flow) => withoutUnfinished(flow, node, field));
}

export function within(place: Place, part: string | number): Place {
  return { ...place, field: `${place.field}/${part}` };
}

/** For the name of one row among `others`. */
export function readDistinct(others: string[]): (text: string) => Reading<string> {
  return (text) => {
    if (!text) return { refusal: "This cannot be empty." };
    return others.includes(text) ? { refusal: `“${text}” is there already.` } : { value: text };
  };
}
