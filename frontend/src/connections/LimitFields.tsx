import { Input, SimpleGrid } from "@mantine/core";
import type { ConnectionSettings } from "../api/connections";
import { NumberField } from "../ui/NumberField";

type Field = "requests_per_minute" | "tokens_per_minute" | "input_price" | "output_price";

interface Props {
  settings: ConnectionSettings;
  errorOf: (field: Field) => string | undefined;
  onChange: (change: Partial<ConnectionSettings>) => void;
}

export function LimitFields({ settings, errorOf, onChange }: Props) {
  const bind = (field: Field) => ({
    defaultValue: settings[field],
    error: errorOf(field),
    onChange: (value: number | null) => onChange({ [field]: value }),
  });
  const limit = { placeholder: "No limit", isWhole: true };
  const price = { placeholder: "From the price table", leftSection: "$" };
  return (
    <>
      <SimpleGrid cols={2}>
        <NumberField label="Requests a minute" {...limit} {...bind("requests_per_minute")} />
        <NumberField label="Tokens a minute" {...limit} {...bind("tokens_per_minute")} />
      </SimpleGrid>
      <div>
        <SimpleGrid cols={2}>
          <NumberField label="Input price" {...price} {...bind("input_price")} />
          <NumberField label="Output price" {...price} {...bind("output_price")} />
        </SimpleGrid>
        <Input.Description mt={6}>
          Per million tokens, for every model of this connection. Enter 0 for a server of your own.
        </Input.Description>
      </div>
    </>
  );
}
