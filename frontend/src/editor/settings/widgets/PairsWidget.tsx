import { useState } from "react";
import { isObject } from "../../../api/json";
import { Setting, TextButton } from "../../forms/controls";
import { useHasUnfinished } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { TemplateInput } from "../expressions/TemplateInput";
import { NamedRows } from "./NamedRows";
import { JsonInput } from "./ValueWidget";

/** An optional object, as rows of a name and a template. What rows cannot show is edited as JSON. */
export function PairsWidget(props: WidgetProps) {
  const { field, place, value, names, onType } = props;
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
        <NamedRows {...props}>
          {(label, row) =>
            typeof row.value === "string" ? (
              <TemplateInput
                label={label}
                value={row.value}
                names={names}
                isQuiet={row.value !== ""}
                onChange={row.onType}
              />
            ) : (
              <JsonInput label={label} {...row} />
            )
          }
        </NamedRows>
      )}
    </Setting>
  );
}
