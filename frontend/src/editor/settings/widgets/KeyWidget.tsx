import { Select } from "@mantine/core";
import { useState } from "react";
import type { Name } from "../../../api/types";
import { soleExpression, template } from "../../document/expressions";
import { ITEM } from "../../document/names";
import { AddButton, RemoveButton, Setting } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import type { WidgetProps } from "../../forms/widget";
import { NameOption } from "../expressions/NameOption";
import { describeValue } from "../expressions/names";
import { rootOf } from "../useScope";
import { Guided } from "./Guided";
import { ValueWidget } from "./ValueWidget";

/** The row's columns that hold one value each, or the row itself if it has none. */
function keyColumns(names: Name[]): Name[] {
  const own = names.filter((name) => rootOf(name) === ITEM);
  return own.length > 1
    ? own.filter(({ expression, type }) => expression !== ITEM && type !== "object" && type !== "list")
    : own.filter(({ sample }) => sample !== null);
}

/** What a list step orders, matches or groups its rows by: one column, several, or an expression. */
export function KeyWidget(props: WidgetProps) {
  const { field, value, names, onChange } = props;
  const [isAdding, setAdding] = useState(false);
  const columns = keyColumns(names);
  const written = Array.isArray(value) ? value : value ? [value] : [];
  const chosen = written.flatMap((text) => soleExpression(text) ?? []);
  const columnOf = (expression: string) => columns.find((name) => name.expression === expression);

  function store(expressions: string[]) {
    setAdding(false);
    onChange(expressions.length > 1 ? expressions.map(template) : expressions.map(template)[0]);
  }

  const rows = [...chosen, ...(isAdding || !chosen.length ? [undefined] : [])];
  const unused = columns.map(({ expression }) => expression).filter((each) => !chosen.includes(each));
  const pickers = (
    <>
      {rows.map((expression, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its column changes
        <div key={index} className={classes.row}>
          <Select
            flex={1}
            aria-label={index ? `${field.title}: column ${index + 1}` : field.title}
            placeholder={field.isRequired || index ? "Choose a column" : "The whole row"}
            nothingFoundMessage={columns.length ? "No such column" : "The columns are not known yet"}
            searchable
            allowDeselect={false}
            data={[...new Set([...columns.map((name) => name.expression), ...chosen])]
              .filter((each) => each === expression || unused.includes(each))
              .map((each) => ({ value: each, label: columnOf(each)?.label ?? each }))}
            renderOption={({ option }) => {
              const column = columnOf(option.value);
              return <NameOption name={option.label} value={column && describeValue(column)} />;
            }}
            value={expression ?? null}
            onChange={(picked) => picked && store(chosen.toSpliced(index, 1, picked))}
          />
          {(rows.length > 1 || (expression && !field.isRequired)) && (
            <RemoveButton
              label={`Remove column ${index + 1} of ${field.title}`}
              onClick={() => store(chosen.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      {rows.length === chosen.length && unused.length > 0 && (
        <AddButton onClick={() => setAdding(true)}>Add a column</AddButton>
      )}
    </>
  );
  if (!Array.isArray(value)) {
    const isColumn = /^item(?:\.[\p{L}\p{N}_]+|\["(?:\\.|[^"\\])*"\])*$/u.test(chosen[0] ?? "");
    return (
      <Guided {...props} isGuidable={isColumn} guideLabel="Choose columns">
        {pickers}
      </Guided>
    );
  }
  return chosen.length === written.length ? (
    <Setting {...field}>{pickers}</Setting>
  ) : (
    <ValueWidget {...props} />
  );
}
