import { Button, Text } from "@mantine/core";
import { X } from "lucide-react";
import type { Condition, View } from "../../execution/view";
import type { Column } from "./columns";

const figure = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 10 }).format;

function describe(condition: Condition): string {
  if (typeof condition === "object" && "answered" in condition)
    return `said “${condition.answered}” for “${condition.expected}”`;
  if (!Array.isArray(condition)) {
    const text = typeof condition === "string" ? condition : condition.like;
    return text ? `is “${text}”` : "is empty";
  }
  const [low, high] = condition;
  const ends = [low !== null && `at least ${figure(low)}`, high !== null && `under ${figure(high)}`];
  return `is ${ends.filter(Boolean).join(" and ") || "a number"}`;
}

interface Props {
  where: NonNullable<View["where"]>;
  columns: Column[];
  onChange: (where: View["where"]) => void;
}

/** The conditions on columns that a link has brought, each of which a click takes off. */
export function Conditions({ where, columns, onChange }: Props) {
  return Object.entries(where).map(([key, condition]) => {
    const name = columns.find((column) => column.key === key)?.name ?? key.replace(/^(item|step)\./, "");
    const words = `${name} ${describe(condition)}`;
    const { [key]: _, ...others } = where;
    return (
      <Button
        key={key}
        variant="light"
        size="compact-sm"
        radius="xl"
        px="xs"
        maw={320}
        title={words}
        aria-label={`Remove the filter: ${words}`}
        rightSection={<X size={13} />}
        onClick={() => onChange(others)}
      >
        <Text span inherit truncate lh="sm">
          {words}
        </Text>
      </Button>
    );
  });
}
