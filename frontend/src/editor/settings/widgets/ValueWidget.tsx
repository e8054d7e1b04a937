import { useState } from "react";
import { asText, type Json } from "../../../api/json";
import { Setting, TextButton } from "../controls";
import { TemplateInput } from "../expressions/TemplateInput";
import classes from "../settings.module.css";
import { TypedArea } from "../TypedInput";
import { type Place, readJson, useHasUnfinished } from "../typedText";
import { NamedRows } from "./NamedRows";
import type { WidgetProps } from "./widget";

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
export function ValuesWidget(props: WidgetProps) {
  const { field, names } = props;
  return (
    <Setting {...field}>
      <NamedRows {...props}>
        {(title, row) => (
          <ValueWidget {...row} field={{ ...field, title, description: undefined }} names={names} />
        )}
      </NamedRows>
    </Setting>
  );
}
