import { textsIn } from "../../../api/json";
import { AddButton, RemoveButton, Setting } from "../controls";
import classes from "../settings.module.css";
import { TypedInput } from "../TypedInput";
import { readDistinct, useForgetTyped, within } from "../typedText";
import { unusedName, type WidgetProps } from "./widget";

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
