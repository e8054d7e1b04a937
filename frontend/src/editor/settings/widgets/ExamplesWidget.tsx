import { Text } from "@mantine/core";
import { asObject, isObject, type Json, writeJson } from "../../../api/json";
import { formatCount } from "../../../ui/format";
import { Fold, RemoveButton, TextButton } from "../../forms/controls";
import type { WidgetProps } from "../../forms/widget";
import classes from "./ExamplesWidget.module.css";
import { ValueWidget } from "./ValueWidget";

const plain = (value: Json | undefined) => (typeof value === "string" ? value : writeJson(value ?? null));

/** A single cell or field needs no name. */
function describe(value: Json | undefined): string {
  if (!isObject(value)) return plain(value);
  const parts = Object.entries(value);
  return parts
    .map(([name, part]) => (parts.length > 1 ? `${name}: ${plain(part)}` : plain(part)))
    .join(" · ");
}

export default function ExamplesWidget(props: WidgetProps) {
  const { field, value, onChange } = props;
  if (!Array.isArray(value)) return <ValueWidget {...props} />;
  const without = (place: number) => (value.length > 1 ? value.toSpliced(place, 1) : undefined);
  return (
    <Fold title={`${field.title} (${formatCount(value.length)})`} isInline>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ol className={classes.examples} aria-label={field.title} tabIndex={0}>
        {value.map(asObject).map(({ input, answer }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the focus then stays on the button of the next example
          <li key={place}>
            <span className={classes.number}>{place + 1}</span>
            <div>
              <Text size="xs" lineClamp={2} title={describe(input)}>
                {describe(input)}
              </Text>
              <Text size="xs" fw={600} lineClamp={2} title={describe(answer)}>
                → {describe(answer)}
              </Text>
            </div>
            <RemoveButton label={`Remove example ${place + 1}`} onClick={() => onChange(without(place))} />
          </li>
        ))}
      </ol>
      <Text size="xs" c="dimmed">
        The model is shown these with every item. Their rows are left out of the score.{" "}
        <TextButton onClick={() => onChange(undefined)}>Remove all</TextButton>
      </Text>
    </Fold>
  );
}
