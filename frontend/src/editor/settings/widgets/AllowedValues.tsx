import { NativeSelect, Text } from "@mantine/core";
import { type Json, textsIn } from "../../../api/json";
import type { Name } from "../../../api/types";
import { LOOP_RESULTS } from "../../document/names";
import { TypedArea } from "../../forms/controls";
import type { Place } from "../../forms/typedText";
import { choicesFrom, describeChoices, readAllowedValues, writeAllowedValues } from "./answerFields";

const TYPED = "";

/** A list of plain values or of one column is offered whole, and any other by its columns. */
function sourcesIn(names: Name[]): string[] {
  const lists = names.filter(({ type, expression }) => type === "list" && !LOOP_RESULTS.includes(expression));
  return lists.flatMap(({ expression, columns = [] }) =>
    columns.length > 1 ? columns.map((column) => choicesFrom(expression, column)) : choicesFrom(expression),
  );
}

type Props = {
  /** As in "field 2". */
  of: string;
  place: Place;
  names: Name[];
  /** The field's `enum`. */
  allowed: Json | undefined;
  onChange: (allowed: Json) => void;
  onType: (allowed: Json) => void;
};

/** The values of a "one of" field: typed here, or taken by each run from a list or a column. */
export function AllowedValues({ of, place, names, allowed, onChange, onType }: Props) {
  const source = typeof allowed === "string" ? allowed : TYPED;
  const sources = [...new Set([...sourcesIn(names), source])].filter((each) => each !== TYPED);
  return (
    <>
      {sources.length > 0 && (
        <NativeSelect
          aria-label={`Where the values of ${of} come from`}
          data={[
            { value: TYPED, label: "Values typed here" },
            ...sources.map((value) => ({ value, label: `Values from ${describeChoices(value)}` })),
          ]}
          value={source}
          onChange={({ target }) => onChange(target.value === TYPED ? [] : target.value)}
        />
      )}
      {source === TYPED && (
        <TypedArea
          minRows={1}
          maxRows={5}
          aria-label={`Allowed values of ${of}`}
          placeholder="Values, with commas or one to a line"
          place={place}
          text={writeAllowedValues(textsIn(allowed))}
          read={(text) => ({ value: readAllowedValues(text) })}
          onValue={onType}
        />
      )}
      {source === TYPED && !textsIn(allowed).length && (
        <Text size="xs" c="dimmed">
          To take them from another file, drop it on the canvas and pick its column here.
        </Text>
      )}
    </>
  );
}
