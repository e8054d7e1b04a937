import { Select } from "@mantine/core";
import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { soleExpression, template } from "../../document/expressions";
import type { WidgetProps } from "../../forms/widget";
import { AttachButton } from "../../inputs/AttachButton";
import { Guided } from "./Guided";

const UNKNOWN_LENGTHS = { list: "a list", text: "if it holds a JSON list", any: "may be a list" };

/** Known lists first. A loop also takes a step's text that holds a JSON list, as models write it. */
function rank({ type, origin, length, sample }: Name): number {
  const isUntried = sample === null;
  const mayBeList = [
    type === "list" || length !== null,
    type === "any",
    type === "text" && origin === "step" && isUntried,
  ];
  return mayBeList.indexOf(true);
}

function optionOf({ expression, type, length }: Name) {
  const unknownLength = UNKNOWN_LENGTHS[type as keyof typeof UNKNOWN_LENGTHS];
  return {
    value: expression,
    label: `${expression} · ${length === null ? unknownLength : formatPlural(length, "item")}`,
  };
}

/** The Linked picker. */
export function SourceWidget(props: WidgetProps) {
  const { field, value, names, onChange } = props;
  const chosen = soleExpression(value);
  const lists = names
    .filter((name) => rank(name) >= 0)
    .toSorted((a, b) => rank(a) - rank(b))
    .map(optionOf);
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
