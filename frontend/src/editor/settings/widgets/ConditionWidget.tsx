import { Autocomplete, NativeSelect, Select } from "@mantine/core";
import { useState } from "react";
import { asObject, textsIn } from "../../../api/json";
import { isOnRows } from "../../document/fields";
import { findNode } from "../../document/model";
import { TypedInput } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { useForgetTyped } from "../../forms/typedText";
import { unlessEmpty, type WidgetProps } from "../../forms/widget";
import { useEditorState } from "../../state/editor";
import { NameOption } from "../expressions/NameOption";
import { describeValue, rowFields } from "../expressions/names";
import {
  type Comparison,
  comparing,
  OPERATORS,
  type Operator,
  operatorsFor,
  readComparison,
  valueRefusal,
  withOperator,
  writeComparison,
} from "./comparison";
import { Guided } from "./Guided";

/** The values that a model's answer field allows, if the path names one. */
function useAllowedValues(path: string): string[] {
  // After a loop that collects rows, the step's id follows the row's name.
  const [step, key = ""] = path.split(".").slice(-2);
  const schema = useEditorState(({ flow }) => findNode(flow, step)?.config?.schema);
  return [...new Set(textsIn(asObject(asObject(asObject(schema).properties)[key]).enum))];
}

function Comparing({
  field,
  place,
  value,
  names,
  onChange,
  onType,
  stored,
}: WidgetProps & { stored: Comparison }) {
  const forgetTyped = useForgetTyped();
  // As chosen, since two choices can be written alike: "is 007" and "is exactly 007".
  const [chosen, setChosen] = useState<{ comparison: Comparison; written: string }>();
  const comparison = chosen && chosen.written === value ? chosen.comparison : stored;
  const allowed = useAllowedValues(comparison.field);
  const { operator } = comparison;
  const { input } = OPERATORS[operator];
  const type = names.find((name) => name.expression === comparison.field)?.type ?? "any";

  function written(next: Comparison): string {
    const condition = writeComparison(next, type, isOnRows(field));
    setChosen({ comparison: next, written: condition });
    return condition;
  }
  const onValue = (typed: string) => onType(written({ ...comparison, value: typed }));
  const valueInput = { flex: 1, miw: 0, "aria-label": `${field.title}: value` };
  return (
    <div className={classes.row}>
      <NativeSelect
        flex={1}
        miw={0}
        aria-label={`${field.title}: operator`}
        data={[...new Set([...operatorsFor(type), operator])].map((name) => ({
          value: name,
          label: OPERATORS[name].label,
        }))}
        value={operator}
        onChange={(event) => {
          forgetTyped(place);
          onChange(written(withOperator(comparison, event.target.value as Operator)));
        }}
      />
      {input === "text" && (
        <Autocomplete {...valueInput} data={allowed} value={comparison.value} onChange={onValue} />
      )}
      {input && input !== "text" && (
        <TypedInput
          {...valueInput}
          {...(input === "date" ? { type: "date" } : { inputMode: "decimal" })}
          place={place}
          text={comparison.value}
          read={(text) => ({ value: text, refusal: valueRefusal(operator, text) })}
          onValue={onValue}
        />
      )}
    </div>
  );
}

export function ConditionWidget(props: WidgetProps) {
  const { field, place, value, names, onChange } = props;
  const forgetTyped = useForgetTyped();
  const comparison = readComparison(value, isOnRows(field));

  function choose(expression: string | null) {
    const name = names.find((candidate) => candidate.expression === expression);
    forgetTyped(place);
    onChange(name ? comparing(name, comparison, isOnRows(field)) : unlessEmpty(field, ""));
  }

  const offered = isOnRows(field)
    ? rowFields(names)
    : [...new Set(names.map(({ expression }) => expression))].map((value) => ({ value, label: value }));
  const isOffered = !comparison || offered.some((option) => option.value === comparison.field);
  return (
    <Guided {...props} isGuidable={comparison !== undefined} guideLabel="Use the builder">
      <Select
        aria-label={`${field.title}: field`}
        placeholder={isOnRows(field) ? "Choose a column" : "Choose a field"}
        nothingFoundMessage="No earlier step gives that"
        searchable
        allowDeselect={false}
        clearable={!field.isRequired}
        clearButtonProps={{ "aria-label": `Clear ${field.title}` }}
        data={isOffered ? offered : [...offered, comparison.field]}
        renderOption={({ option }) => {
          const name = names.find(({ expression }) => expression === option.value);
          return <NameOption name={option.label} value={name && describeValue(name)} />;
        }}
        value={comparison?.field ?? null}
        onChange={choose}
      />
      {comparison && <Comparing {...props} stored={comparison} />}
    </Guided>
  );
}
