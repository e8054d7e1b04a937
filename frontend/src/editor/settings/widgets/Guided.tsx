import { type ReactNode, useState } from "react";
import { asText } from "../../../api/json";
import { Setting, TextButton } from "../../forms/controls";
import { unlessEmpty, type WidgetProps } from "../../forms/widget";
import { TemplateInput } from "../expressions/TemplateInput";

type Props = WidgetProps & {
  /** Whether the guide can show the value; if not, only the expression is offered. */
  isGuidable: boolean;
  guideLabel: string;
  children: ReactNode;
};

/** A template that its children help to write, with the raw expression one click away. */
export function Guided({ field, value, names, onType, isGuidable, guideLabel, children }: Props) {
  const [wantsRaw, setWantsRaw] = useState(false);
  const needsRaw = !isGuidable && asText(value) !== "";
  const onRaw = (text: string) => {
    setWantsRaw(true);
    onType(unlessEmpty(field, text));
  };
  const toggle = (
    <TextButton onClick={() => setWantsRaw(!wantsRaw)}>
      {wantsRaw ? guideLabel : "Use an expression"}
    </TextButton>
  );
  return (
    <Setting {...field} aside={!needsRaw && toggle}>
      {wantsRaw || needsRaw ? (
        <TemplateInput label={field.title} value={asText(value)} names={names} onChange={onRaw} />
      ) : (
        children
      )}
    </Setting>
  );
}
