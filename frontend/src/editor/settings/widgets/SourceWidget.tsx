import { Select } from "@mantine/core";
import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { soleExpression, template } from "../../document/expressions";
import { AttachButton } from "../../inputs/AttachButton";
import { Guided } from "./Guided";
import type { WidgetProps } from "./widget";

function optionOf({ expression, type, length }: Name) {
  const unknownLength = type === "list" ? "a list" : "may be a list";
  return {
    value: expression,
    label: `${expression} · ${length === null ? unknownLength : formatPlural(length, "item")}`,
  };
}

/** The Linked picker. */
export function SourceWidget(props: WidgetProps) {
  const { field, value, names, onChange } = props;
  const chosen = soleExpression(value);
  const lists = ["list", "any"].flatMap((type) => names.filter((name) => name.type === type)).map(optionOf);
  const isOffered = chosen === undefined || lists.some((option) => option.value === chosen);
  return (
    <Guided {...props} isGuidable={chosen !== undefined} guideLabel="Choose a list">
      <Select
        aria-label={field.title}
        placeholder="Choose a list"
        nothingFoundMessage="No earlier step makes a list"
        allowDeselect={false}
        data={isOffered ? lists : [...lists, chosen]}
        value={chosen ?? null}
        onChange={(expression) => expression && onChange(template(expression))}
      />
      {chosen === undefined && <AttachButton />}
    </Guided>
  );
}
