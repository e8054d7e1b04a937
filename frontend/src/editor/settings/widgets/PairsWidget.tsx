import { useState } from "react";
import { asObject, isObject, withKey, withKeyRenamed } from "../../document/model";
import { AddButton, RemoveButton, Setting, TextButton } from "../controls";
import { TemplateInput } from "../expressions/TemplateInput";
import classes from "../settings.module.css";
import { TypedInput } from "../TypedInput";
import { readDistinct, useForgetTyped, useHasUnfinished, within } from "../typedText";
import { JsonInput } from "./ValueWidget";
import { unusedName, type WidgetProps } from "./widget";

/** An optional object, as rows of a name and a template. What rows cannot show is edited as JSON. */
export function PairsWidget(props: WidgetProps) {
  const { field, place, value, onType } = props;
  const [wantsJson, setWantsJson] = useState(false);
  const hasUnfinished = useHasUnfinished(place);
  const fitsRows = !hasUnfinished && (value === undefined || value === null || isObject(value));
  const showsJson = wantsJson || !fitsRows;
  const toggle = (
    <TextButton onClick={() => setWantsJson(!showsJson)}>{showsJson ? "Use rows" : "Use JSON"}</TextButton>
  );
  return (
    <Setting {...field} aside={fitsRows && toggle}>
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
        <Rows {...props} />
      )}
    </Setting>
  );
}

function Rows({ field, place, value, names, onChange, onType }: WidgetProps) {
  const pairs = asObject(value);
  const keys = Object.keys(pairs);
  const noun = field.rowName ?? "value";
  const forgetTyped = useForgetTyped();
  const [added, setAdded] = useState<string>();

  function add() {
    const key = unusedName("name", keys);
    setAdded(key);
    onChange({ ...pairs, [key]: "" });
  }

  function remove(key: string) {
    forgetTyped(within(place, key));
    onChange(keys.length > 1 ? withKey(pairs, key, undefined) : undefined);
  }

  return (
    <>
      {Object.entries(pairs).map(([key, entry], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its name changes
        <div key={index} className={classes.box}>
          <div className={classes.row}>
            <TypedInput
              flex={1}
              className={classes.name}
              aria-label={`Name of ${noun} ${index + 1}`}
              autoFocus={key === added}
              onFocus={({ target }) => key === added && target.select()}
              place={within(within(place, key), "name")}
              text={key}
              read={readDistinct(keys)}
              onValue={(name) => onChange(withKeyRenamed(pairs, key, name))}
              onLeave
            />
            <RemoveButton label={`Remove ${noun} ${key}`} onClick={() => remove(key)} />
          </div>
          {typeof entry === "string" ? (
            <TemplateInput
              label={`Value of ${noun} ${index + 1}`}
              value={entry}
              names={names}
              isQuiet={entry !== ""}
              onChange={(text) => onType({ ...pairs, [key]: text })}
            />
          ) : (
            <JsonInput
              label={`Value of ${noun} ${index + 1}`}
              place={within(place, key)}
              value={entry}
              onType={(typed = "") => onType({ ...pairs, [key]: typed })}
            />
          )}
        </div>
      ))}
      <AddButton onClick={add}>{`Add a ${noun}`}</AddButton>
    </>
  );
}
