import { NativeSelect, Text } from "@mantine/core";
import { useState } from "react";
import { asObject, type Json, type JsonObject, textsIn, withKey, withKeyRenamed } from "../../document/model";
import { AddButton, RemoveButton, Setting, TextButton } from "../controls";
import classes from "../settings.module.css";
import { TypedArea, TypedInput } from "../TypedInput";
import { type Place, readDistinct, useForgetTyped, useHasUnfinished, within } from "../typedText";
import {
  ANSWER_TYPES,
  type AnswerType,
  answerType,
  hasAnswerFields,
  readAllowedValues,
  withAnswerFields,
  withAnswerType,
  writeAllowedValues,
} from "./answerFields";
import { JsonInput } from "./ValueWidget";
import { unusedName, type WidgetProps } from "./widget";

const TYPE_OPTIONS = Object.entries(ANSWER_TYPES).map(([value, { label }]) => ({ value, label }));

type RowProps = {
  name: string;
  number: number;
  fields: JsonObject;
  place: Place;
  isNew: boolean;
  onChange: (fields: JsonObject) => void;
  onType: (fields: JsonObject) => void;
};

function AnswerField({ name, number, fields, place, isNew, onChange, onType }: RowProps) {
  const forgetTyped = useForgetTyped();
  const property = asObject(fields[name]);
  const type = answerType(property);
  const allowed = textsIn(property.enum);
  const replaced = (next: Json) => ({ ...fields, [name]: next });
  return (
    <>
      <div className={classes.row}>
        <TypedInput
          flex={1}
          aria-label={`Name of field ${number}`}
          autoFocus={isNew}
          onFocus={(event) => isNew && event.target.select()}
          place={place}
          text={name}
          read={readDistinct(Object.keys(fields))}
          onValue={(next) => onChange(withKeyRenamed(fields, name, next))}
          onLeave
        />
        <NativeSelect
          w={136}
          aria-label={`Type of field ${number}`}
          data={type ? TYPE_OPTIONS : [{ value: "", label: "Custom" }, ...TYPE_OPTIONS]}
          value={type ?? ""}
          onChange={(event) => onChange(replaced(withAnswerType(property, event.target.value as AnswerType)))}
        />
        <RemoveButton
          label={`Remove field ${name}`}
          onClick={() => {
            forgetTyped(place);
            onChange(withKey(fields, name, undefined));
          }}
        />
      </div>
      {type === "choice" && (
        <TypedArea
          ml={14}
          mr={34}
          minRows={1}
          maxRows={5}
          aria-label={`Allowed values of field ${number}`}
          placeholder="Values, with commas or one to a line"
          place={within(place, "values")}
          text={writeAllowedValues(allowed)}
          read={(text) => ({ value: readAllowedValues(text) })}
          onValue={(values) => onType(replaced({ ...property, enum: values }))}
        />
      )}
    </>
  );
}

export function SchemaWidget({ field, place, value, onChange, onType }: WidgetProps) {
  const [wantsRaw, setWantsRaw] = useState(false);
  const [added, setAdded] = useState<string>();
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
    setAdded(name);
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
          isNew={name === added}
          onChange={(next) => onChange(withAnswerFields(value, next))}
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
