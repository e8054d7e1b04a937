import { Autocomplete, NativeSelect, Select } from "@mantine/core";
import { asObject, textsIn } from "../../../api/json";
import type { Name } from "../../../api/types";
import { findNode } from "../../document/model";
import { useEditorState } from "../../state/editor";
import classes from "../settings.module.css";
import { TypedInput } from "../TypedInput";
import { readNumber, useForgetTyped } from "../typedText";
import {
  type Comparison,
  comparing,
  OPERATORS,
  type Operator,
  operatorsFor,
  readComparison,
  takesNumber,
  takesValue,
  writeComparison,
} from "./comparison";
import { Guided } from "./Guided";
import { NameOption } from "./NameOption";
import { unlessEmpty, type WidgetProps } from "./widget";

/** The values that a model's answer field allows, if the path names one. */
function useAllowedValues(path: string): string[] {
  const [step, key = ""] = path.split(".");
  const schema = useEditorState(({ flow }) => findNode(flow, step)?.config?.schema);
  return [...new Set(textsIn(asObject(asObject(asObject(schema).properties)[key]).enum))];
}

function typeOf(names: Name[], { field, value }: Comparison): Name["type"] {
  return (
    names.find((name) => name.expression === field)?.type ?? (typeof value === "number" ? "number" : "any")
  );
}

function Comparing({
  field,
  place,
  names,
  onChange,
  onType,
  comparison,
}: WidgetProps & { comparison: Comparison }) {
  const forgetTyped = useForgetTyped();
  const allowed = useAllowedValues(comparison.field);
  const { operator, value } = comparison;
  const type = typeOf(names, comparison);
  const written = (change: Partial<Comparison>) => writeComparison({ ...comparison, ...change }, type);
  const valueInput = { flex: 1, "aria-label": `${field.title}: value` };
  return (
    <div className={classes.row}>
      <NativeSelect
        flex={1}
        aria-label={`${field.title}: operator`}
        data={[...new Set([...operatorsFor(type), operator])].map((name) => ({
          value: name,
          label: OPERATORS[name].label,
        }))}
        value={operator}
        onChange={(event) => {
          forgetTyped(place);
          onChange(written({ operator: event.target.value as Operator }));
        }}
      />
      {takesValue(operator) &&
        (takesNumber(operator, type) ? (
          <TypedInput
            {...valueInput}
            inputMode="decimal"
            place={place}
            text={String(value)}
            read={readNumber}
            onValue={(number) => onType(written({ value: number }))}
          />
        ) : (
          <Autocomplete
            {...valueInput}
            data={allowed}
            value={String(value)}
            onChange={(text) => onType(written({ value: text }))}
          />
        ))}
    </div>
  );
}

export function ConditionWidget(props: WidgetProps) {
  const { field, place, value, names, onChange } = props;
  const forgetTyped = useForgetTyped();
  const comparison = readComparison(value);

  function choose(expression: string | null) {
    const name = names.find((candidate) => candidate.expression === expression);
    forgetTyped(place);
    onChange(name ? comparing(name, comparison) : unlessEmpty(field, ""));
  }

  const paths = [...names.map((name) => name.expression), ...(comparison ? [comparison.field] : [])];
  return (
    <Guided {...props} isGuidable={comparison !== undefined} guideLabel="Use the builder">
      <Select
        aria-label={`${field.title}: field`}
        placeholder="Choose a field"
        nothingFoundMessage="No earlier step gives that"
        searchable
        allowDeselect={false}
        clearable={!field.isRequired}
        clearButtonProps={{ "aria-label": `Clear ${field.title}` }}
        data={[...new Set(paths)]}
        renderOption={({ option }) => (
          <NameOption
            expression={option.value}
            name={names.find((name) => name.expression === option.value)}
          />
        )}
        value={comparison?.field ?? null}
        onChange={choose}
      />
      {comparison && <Comparing {...props} comparison={comparison} />}
    </Guided>
  );
}
