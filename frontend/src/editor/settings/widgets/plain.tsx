import { NativeSelect, SegmentedControl, Switch, TextInput } from "@mantine/core";
import { asText, type Json, textsIn } from "../../../api/json";
import { type Reading, readJsonNumber } from "../../../ui/typedValues";
import { soleExpression } from "../../document/expressions";
import { AddButton, RemoveButton, Setting, TypedInput } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { readDistinct, useForgetTyped, within } from "../../forms/typedText";
import { unlessEmpty, unusedName, type WidgetProps } from "../../forms/widget";
import { TemplateInput } from "../expressions/TemplateInput";

export function ChoiceWidget({ field, value, onChange }: WidgetProps) {
  const chosen = asText(value ?? field.default);
  const isKnown = field.choices.some((choice) => choice.value === chosen);
  // Without a default, leaving it empty is a choice of its own, and must stay within reach.
  const mayBeEmpty = !field.isRequired && field.default === undefined;
  const others = new Set([...(mayBeEmpty ? [""] : []), ...(isKnown ? [] : [chosen])]);
  return (
    <Setting {...field}>
      {field.choices.length === 2 && !mayBeEmpty && (isKnown || !chosen) ? (
        <SegmentedControl aria-label={field.title} data={field.choices} value={chosen} onChange={onChange} />
      ) : (
        <NativeSelect
          aria-label={field.title}
          data={[...others, ...field.choices]}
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
    return soleExpression(text) === undefined ? readJsonNumber(text) : { value: text };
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

/** A list of distinct texts, such as a switch's cases. Each is edited in place, so that its wire can follow. */
export function TextsWidget({ field, place, value, onChange, onType }: WidgetProps) {
  const texts = textsIn(value);
  const forgetTyped = useForgetTyped();
  return (
    <Setting {...field}>
      {texts.map((text, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its text changes
        <div key={index} className={classes.row}>
          <TypedInput
            flex={1}
            aria-label={`${field.title} ${index + 1}`}
            place={within(place, text)}
            text={text}
            read={readDistinct(texts)}
            onValue={(next) => onType(texts.with(index, next))}
            onLeave
          />
          <RemoveButton
            label={`Remove ${text}`}
            onClick={() => {
              forgetTyped(within(place, text));
              onChange(texts.toSpliced(index, 1));
            }}
          />
        </div>
      ))}
      <AddButton onClick={() => onChange([...texts, unusedName("new", texts)])}>Add one</AddButton>
    </Setting>
  );
}
