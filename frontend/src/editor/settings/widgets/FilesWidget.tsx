import { Select } from "@mantine/core";
import type { Name } from "../../../api/types";
import { fileUnlessText } from "../../../documents/file";
import { formatPlural } from "../../../ui/format";
import { soleExpression, template } from "../../document/expressions";
import type { WidgetProps } from "../../forms/widget";
import { Guided } from "./Guided";

/** A request's body may be a file, which only trying it shows. So may an input, in a batch or a child run. */
function mayBeFile({ expression, origin, type }: Name): boolean {
  return type === "any" && (origin === "input" || (origin === "step" && expression.endsWith(".body")));
}

function optionOf({ expression, files, type, length, sample }: Name) {
  const many = length === null ? "all its files" : `all ${formatPlural(length, "file")}`;
  const about = files ? (type === "list" ? many : sample) : "if it is a file";
  return { value: files ?? expression, label: [expression, about].filter(Boolean).join(" · ") };
}

function onlyForScans({ expression, origin, files }: Name) {
  const [, item] = /^(\w+)\.file$/.exec(expression) ?? [];
  const label = `${expression} · only for scans`;
  return item && files && origin === "item" ? { value: fileUnlessText(item), label } : [];
}

/** Picks a file, or a list of files, among what the step can read. */
export function FilesWidget(props: WidgetProps) {
  const { field, value, names, onChange } = props;
  const chosen = soleExpression(value);
  const options = [
    ...names.filter(({ files }) => files).map(optionOf),
    ...names.flatMap(onlyForScans),
    ...names.filter(mayBeFile).map(optionOf),
  ];
  const isOffered = chosen === undefined || options.some((option) => option.value === chosen);
  return (
    <Guided {...props} isGuidable={chosen !== undefined} guideLabel="Choose a file">
      <Select
        aria-label={field.title}
        placeholder="None"
        nothingFoundMessage="No file yet. Give the flow some documents, or fetch one with an HTTP step."
        clearable
        clearButtonProps={{ "aria-label": "Attach nothing", "aria-hidden": false, tabIndex: 0 }}
        allowDeselect={false}
        data={isOffered ? options : [...options, chosen]}
        value={chosen ?? null}
        onChange={(expression) => onChange(expression ? template(expression) : undefined)}
      />
    </Guided>
  );
}
