import { Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { asText } from "../../../api/json";
import { findNode } from "../../document/model";
import { Setting, TextButton } from "../../forms/controls";
import type { WidgetProps } from "../../forms/widget";
import { useEditorState } from "../../state/editor";
import { NameOption } from "../expressions/NameOption";
import { describeValue } from "../expressions/names";
import { useFullScope } from "../useScope";
import { columnsFor } from "./likelyColumns";

/** One column of a list step's rows, by its plain name. It can be typed, for rows that only a run will bring. */
export function ColumnWidget({ field, place, value, onChange, onType }: WidgetProps) {
  const [wantsTyping, setWantsTyping] = useState(false);
  const kind = useEditorState(({ flow }) => findNode(flow, place.node)?.kind);
  const columns = columnsFor(kind, useFullScope(place.node)?.columns ?? []);
  const chosen = asText(value);
  const toggle = (
    <TextButton onClick={() => setWantsTyping(!wantsTyping)}>
      {wantsTyping ? "Choose a column" : "Type its name"}
    </TextButton>
  );
  return (
    <Setting {...field} aside={toggle}>
      {wantsTyping ? (
        <TextInput aria-label={field.title} value={chosen} onChange={(event) => onType(event.target.value)} />
      ) : (
        <Select
          aria-label={field.title}
          placeholder={columns[0]?.path === "" ? "Each entry itself" : "Choose a column"}
          nothingFoundMessage={`No column is known to hold ${kind === "flatten" ? "a list" : "text"}`}
          searchable
          allowDeselect={false}
          clearable
          clearButtonProps={{ "aria-label": `Clear ${field.title}` }}
          data={[...new Set([...columns.map(({ path }) => path), chosen])].filter(Boolean)}
          renderOption={({ option }) => {
            const column = columns.find(({ path }) => path === option.value);
            return <NameOption name={option.value} value={column && describeValue(column)} />;
          }}
          value={chosen || null}
          onChange={(path) => onChange(path ?? undefined)}
        />
      )}
    </Setting>
  );
}
