import { Anchor, Text } from "@mantine/core";
import { Fragment, useState } from "react";
import { isNumber, isObject, valueText } from "../api/json";
import { formatPlural } from "./format";
import classes from "./Value.module.css";

const PREVIEW_LENGTH = 1200;
const PREVIEW_LINES = 14;
const MAX_FIELDS = 100;

function ValueText({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const text = valueText(value, 2);
  if (text === "")
    return (
      <Text size="sm" c="dimmed" fs="italic">
        empty
      </Text>
    );
  const preview = text.slice(0, PREVIEW_LENGTH).split("\n", PREVIEW_LINES).join("\n");
  const cut = !whole && preview !== text;
  return (
    <div>
      <p className={classes.text} data-json={(typeof value === "object" && !isNumber(value)) || undefined}>
        {cut ? `${preview}…` : text}
      </p>
      {cut && (
        <Anchor component="button" size="sm" onClick={() => setWhole(true)}>
          Show all {formatPlural(text.length, "character")}
        </Anchor>
      )}
    </div>
  );
}

/** Any JSON value, always as text: an object field by field, anything long cut short until asked for. */
export function Value({ value }: { value: unknown }) {
  const fields = isObject(value) ? Object.entries(value) : [];
  if (fields.length === 0 || fields.length > MAX_FIELDS) return <ValueText value={value} />;
  return (
    <dl className={classes.fields}>
      {fields.map(([name, field]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>
            <ValueText value={field} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
