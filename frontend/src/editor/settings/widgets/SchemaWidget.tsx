import { Text } from "@mantine/core";
import { useState } from "react";
import { asObject, type Json } from "../../../api/json";
import { AddButton, Setting, TextButton } from "../../forms/controls";
import { useHasUnfinished, within } from "../../forms/typedText";
import { unusedName, type WidgetProps } from "../../forms/widget";
import { AnswerField } from "./AnswerField";
import { ANSWER_TYPES, hasAnswerFields, withAnswerFields } from "./answerFields";
import { JsonInput } from "./ValueWidget";

export function SchemaWidget({ field, place, value, onChange, onType }: WidgetProps) {
  const [wantsRaw, setWantsRaw] = useState(false);
  const [open, setOpen] = useState<{ index: number; isNew?: boolean }>();
  const needsRaw = useHasUnfinished(place) || !hasAnswerFields(value);
  const fields = asObject(asObject(value).properties);
  const keys = Object.keys(fields);
  const toggle = !needsRaw && (
    <TextButton onClick={() => setWantsRaw(!wantsRaw)}>
      {wantsRaw ? "Use fields" : "Use JSON Schema"}
    </TextButton>
  );
  if (wantsRaw || needsRaw) {
    const onRaw = (schema: Json | undefined) => {
      setWantsRaw(true);
      onType(schema);
    };
    return (
      <Setting title={field.title} aside={toggle}>
        <JsonInput label={field.title} place={place} value={value} onType={onRaw} />
      </Setting>
    );
  }
  const add = () => {
    const name = unusedName("field", keys);
    setOpen({ index: keys.length, isNew: true });
    onChange(withAnswerFields(value, { ...fields, [name]: ANSWER_TYPES.text.schema }));
  };
  return (
    <Setting title={field.title} aside={toggle}>
      {keys.map((name, index) => (
        <AnswerField
          // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its name changes
          key={index}
          name={name}
          number={index + 1}
          fields={fields}
          place={within(place, name)}
          isOpen={index === open?.index}
          isNew={index === open?.index && open.isNew === true}
          onToggle={() => setOpen(index === open?.index ? undefined : { index })}
          onChange={(next) => {
            if (Object.keys(next).length < keys.length) setOpen(undefined);
            onChange(withAnswerFields(value, next));
          }}
          onType={(next) => onType(withAnswerFields(value, next))}
        />
      ))}
      {!keys.length && (
        <Text size="xs" c="dimmed">
          Without fields, the answer is plain text. Each field becomes a column of the results.
        </Text>
      )}
      <AddButton onClick={add}>Add a field</AddButton>
    </Setting>
  );
}
