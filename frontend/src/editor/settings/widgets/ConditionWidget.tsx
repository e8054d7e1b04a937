import { Autocomplete, Group, NativeSelect, Select, Text } from "@mantine/core";
import { useState } from "react";
import { asObject, textsIn } from "../../../api/json";
import type { Name } from "../../../api/types";
import { findNode } from "../../document/model";
import { TypedInput } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { useForgetTyped } from "../../forms/typedText";
import { unlessEmpty, type WidgetProps } from "../../forms/widget";
import { useEditorState } from "../../state/editor";
import { describeValue } from "../expressions/names";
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

/** A name in a menu, beside its value for the chosen item. */
function NameOption({ expression, name }: { expression: string; name?: Name }) {
  return (
    <Group justify="space-between" wrap="nowrap" gap="sm" flex={1} miw={0}>
      <Text size="xs" ff="monospace" flex="none" maw="75%" truncate>
        {expression}
      </Text>
      <Text size="xs" c="dimmed" truncate aria-hidden>
        {name && describeValue(name)}
      </Text>
    </Group>
  );
}

/** The values that a model's answer field allows, if the path names one. */
function useAllowedValues(path: string): string[] {
  const [step, key = ""] = path.split(".");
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
    const condition = writeComparison(next, type);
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
      {comparison && <Comparing {...props} stored={comparison} />}
    </Guided>
  );
}
