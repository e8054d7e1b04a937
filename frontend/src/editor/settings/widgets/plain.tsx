import { NativeSelect, SegmentedControl, Switch, TextInput } from "@mantine/core";
import { asText, type Json } from "../../../api/json";
import { soleExpression } from "../../document/expressions";
import { Setting } from "../controls";
import { TemplateInput } from "../expressions/TemplateInput";
import { TypedInput } from "../TypedInput";
import { type Reading, readNumber } from "../typedText";
import { unlessEmpty, type WidgetProps } from "./widget";

export function ChoiceWidget({ field, value, onChange }: WidgetProps) {
  const chosen = asText(value ?? field.default);
  const isKnown = field.choices.some((choice) => choice.value === chosen);
  return (
    <Setting {...field}>
      {field.choices.length === 2 && (isKnown || !chosen) ? (
        <SegmentedControl aria-label={field.title} data={field.choices} value={chosen} onChange={onChange} />
      ) : (
        <NativeSelect
          aria-label={field.title}
          data={isKnown ? field.choices : [chosen, ...field.choices]}
          value={chosen}
          onChange={(event) => onChange(event.target.value || undefined)}
        />
      )}
    </Setting>
  );
}

export function NumberWidget({ field, place, value, onType }: WidgetProps) {
  const read = (text: string): Reading<Json | undefined> => {
    if (!text.trim()) return { value: undefined };
    return soleExpression(text) === undefined ? readNumber(text) : { value: text };
  };
  return (
    <Setting {...field}>
      <TypedInput
        aria-label={field.title}
        inputMode="decimal"
        placeholder={asText(field.default)}
        place={place}
        text={asText(value)}
        read={read}
        onValue={onType}
      />
    </Setting>
  );
}

export function BooleanWidget({ field, value, onChange }: WidgetProps) {
  return (
    <Switch
      label={field.title}
      description={field.description}
      checked={(value ?? field.default) === true}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

export function StringWidget({ field, value, onType }: WidgetProps) {
  return (
    <Setting {...field}>
      <TextInput
        aria-label={field.title}
        placeholder={asText(field.default)}
        value={asText(value)}
        onChange={(event) => onType(unlessEmpty(field, event.target.value))}
      />
    </Setting>
  );
}

export function TemplateWidget({ field, value, names, onType }: WidgetProps) {
  // The step's main text explains itself while it is empty, and then leaves the room to its chips.
  const isMain = field.isRequired && field.widget === "text";
  return (
    <Setting title={field.title} description={isMain ? undefined : field.description}>
      <TemplateInput
        label={field.title}
        value={asText(value)}
        names={names}
        isTall={field.widget === "text"}
        hint={isMain ? `${field.description ?? ""} Type {{ to insert a value.`.trim() : undefined}
        isQuiet={!field.isRequired}
        onChange={(text) => onType(unlessEmpty(field, text))}
      />
    </Setting>
  );
}
