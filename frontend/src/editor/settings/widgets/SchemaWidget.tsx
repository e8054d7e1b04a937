import { useState } from "react";
import { asObject, type Json } from "../../../api/json";
import { Setting, TextButton } from "../../forms/controls";
import { useHasUnfinished } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { AnswerFieldList } from "./AnswerFieldList";
import { hasAnswerFields, withAnswerFields } from "./answerFields";
import { JsonInput } from "./ValueWidget";

export function SchemaWidget({ field, place, value, names, onChange, onType }: WidgetProps) {
  const [wantsRaw, setWantsRaw] = useState(false);
  const needsRaw = useHasUnfinished(place) || !hasAnswerFields(value);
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
  return (
    <Setting title={field.title} aside={toggle}>
      <AnswerFieldList
        fields={asObject(asObject(value).properties)}
        place={place}
        names={names}
        onChange={(fields) => onChange(withAnswerFields(value, fields))}
        onType={(fields) => onType(withAnswerFields(value, fields))}
      />
    </Setting>
  );
}
