import { type ReactNode, useState } from "react";
import { asObject, withKey, withKeyRenamed } from "../../../api/json";
import { AddButton, RemoveButton, TypedInput } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { readDistinct, useForgetTyped, within } from "../../forms/typedText";
import { unusedName, type WidgetProps } from "../../forms/widget";

/** What draws a row's value: its label, and a widget's props for it. */
type RowValue = (
  label: string,
  row: Pick<WidgetProps, "place" | "value" | "onChange" | "onType">,
) => ReactNode;

/** For rows whose names other steps read. */
export type RowNaming = {
  unused: () => string;
  refusal: (from: string, to: string) => string | undefined;
  rename: (from: string, to: string) => void;
};

/** An object, as rows of a name and a value. */
export function NamedRows({
  field,
  place,
  value,
  onChange,
  onType,
  naming,
  children,
}: WidgetProps & { naming?: RowNaming; children: RowValue }) {
  const rows = asObject(value);
  const keys = Object.keys(rows);
  const noun = field.rowName ?? "value";
  const forgetTyped = useForgetTyped();
  const [added, setAdded] = useState<string>();

  function add() {
    const key = naming?.unused() ?? unusedName("name", keys);
    setAdded(key);
    onChange({ ...rows, [key]: "" });
  }

  function remove(key: string) {
    forgetTyped(within(place, key));
    onChange(keys.length > 1 || field.isRequired ? withKey(rows, key, undefined) : undefined);
  }

  return (
    <>
      {keys.map((key, index) => (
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
              read={
                naming ? (name) => ({ value: name, refusal: naming.refusal(key, name) }) : readDistinct(keys)
              }
              onValue={(name) =>
                naming ? naming.rename(key, name) : onChange(withKeyRenamed(rows, key, name))
              }
              onLeave
            />
            <RemoveButton label={`Remove ${noun} ${key}`} onClick={() => remove(key)} />
          </div>
          {children(field.rowName ? `Value of ${noun} ${index + 1}` : `Value ${index + 1}`, {
            place: within(place, key),
            value: rows[key],
            onChange: (next = "") => onChange({ ...rows, [key]: next }),
            onType: (next = "") => onType({ ...rows, [key]: next }),
          })}
        </div>
      ))}
      <AddButton onClick={add}>{`Add a ${noun}`}</AddButton>
    </>
  );
}
