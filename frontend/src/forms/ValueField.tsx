import { Group, Radio, Textarea, TextInput } from "@mantine/core";
import { defaultText } from "./entries";
import classes from "./forms.module.css";
import type { Field } from "./requests";

const HINTS: Partial<Record<Field["type"], string>> = { number: "A number", object: '{"name": "value"}' };

interface Props {
  field: Field;
  /** None until the person has changed it. */
  text: string | undefined;
  problem: string | undefined;
  onChange: (text: string) => void;
}

export function ValueField({ field, text, problem, onChange }: Props) {
  const usual = defaultText(field);
  const shared = {
    size: "md" as const,
    label: (
      <>
        {field.label}
        {!field.required && !usual && <span className={classes.optional}> (optional)</span>}
      </>
    ),
    labelProps: { className: classes.label },
    value: text ?? usual,
    error: problem,
    required: field.required,
    withAsterisk: false,
  };
  if (field.type === "boolean")
    return (
      <Radio.Group {...shared} onChange={onChange}>
        <Group gap="xl" py={4}>
          <Radio size="sm" value="yes" label="Yes" />
          <Radio size="sm" value="no" label="No" />
        </Group>
      </Radio.Group>
    );
  const typed = {
    ...shared,
    placeholder: usual ? `If left empty: ${usual}` : HINTS[field.type],
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  // No inputMode for a number: that keypad has no minus on an iPhone, and in many countries no point.
  if (field.type === "number") return <TextInput {...typed} maw={260} autoComplete="off" />;
  return <Textarea {...typed} autosize maxRows={10} classNames={{ input: classes.typed }} />;
}
