import { useState } from "react";
import { asObject, type Json, withKey, withKeyRenamed } from "../../document/model";
import { AddButton, RemoveButton, Setting, TextButton } from "../controls";
import { TemplateInput } from "../expressions/TemplateInput";
import classes from "../settings.module.css";
import { TypedArea, TypedInput } from "../TypedInput";
import { type Place, readDistinct, readJson, useForgetTyped, useHasUnfinished, within } from "../typedText";
import { asText, unusedName, type WidgetProps } from "./widget";

type JsonInputProps = {
  label: string;
  place: Place;
  value: Json | undefined;
  onType: (value: Json | undefined) => void;
};

export function JsonInput({ label, place, value, onType }: JsonInputProps) {
  return (
    <TypedArea
      aria-label={`${label} as JSON`}
      className={classes.name}
      place={place}
      text={value === undefined ? "" : JSON.stringify(value, null, 2)}
      read={readJson}
      onValue={onType}
    />
  );
}

/** A template, or any JSON with templates in it. */
export function ValueWidget({ field, place, value, names, onChange, onType }: WidgetProps) {
  const [wantsJson, setWantsJson] = useState(false);
  const hasUnfinished = useHasUnfinished(place);
  const isText = typeof (value ?? "") === "string";
  const showsJson = wantsJson || hasUnfinished || !isText;
  const toggle = () => {
    setWantsJson(!showsJson);
    if (!isText) onChange(asText(value));
  };
  return (
    <Setting
      {...field}
      aside={
        !hasUnfinished && <TextButton onClick={toggle}>{showsJson ? "Use text" : "Use JSON"}</TextButton>
      }
    >
      {showsJson ? (
        <JsonInput
          label={field.title}
          place={place}
          value={value}
          onType={(typed) => {
            setWantsJson(true);
            onType(typed);
          }}
        />
      ) : (
        <TemplateInput label={field.title} value={asText(value)} names={names} onChange={onType} />
      )}
    </Setting>
  );
}

/** Rows of a name and its value. */
export function ValuesWidget({ field, place, value, names, onChange, onType }: WidgetProps) {
  const values = asObject(value);
  const keys = Object.keys(values);
  const forgetTyped = useForgetTyped();
  return (
    <Setting {...field}>
      {keys.map((key, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its name changes
        <div key={index} className={classes.box}>
          <div className={classes.row}>
            <TypedInput
              flex={1}
              className={classes.name}
              aria-label={`Name ${index + 1}`}
              place={within(within(place, key), "name")}
              text={key}
              read={readDistinct(keys)}
              onValue={(name) => onChange(withKeyRenamed(values, key, name))}
              onLeave
            />
            <RemoveButton
              label={`Remove ${key}`}
              onClick={() => {
                forgetTyped(within(place, key));
                onChange(withKey(values, key, undefined));
              }}
            />
          </div>
          <ValueWidget
            field={{ ...field, title: `Value ${index + 1}`, description: undefined }}
            place={within(place, key)}
            value={values[key]}
            names={names}
            onChange={(next = "") => onChange({ ...values, [key]: next })}
            onType={(next = "") => onType({ ...values, [key]: next })}
          />
        </div>
      ))}
      <AddButton onClick={() => onChange({ ...values, [unusedName("name", keys)]: "" })}>
        Add a value
      </AddButton>
    </Setting>
  );
}
