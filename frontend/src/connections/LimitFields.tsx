import { Input, NumberInput, SimpleGrid } from "@mantine/core";
import type { ConnectionSettings } from "../api/connections";

type Field = "requests_per_minute" | "tokens_per_minute" | "input_price" | "output_price";

interface Props {
  settings: ConnectionSettings;
  errorOf: (field: Field) => string | undefined;
  onChange: (change: Partial<ConnectionSettings>) => void;
}

export function LimitFields({ settings, errorOf, onChange }: Props) {
  const bind = (field: Field) => ({
    allowNegative: false,
    hideControls: true,
    defaultValue: settings[field] ?? undefined,
    error: errorOf(field),
    onValueChange: ({ floatValue }: { floatValue?: number }) => onChange({ [field]: floatValue ?? null }),
  });
  const limit = { placeholder: "No limit", allowDecimal: false, thousandSeparator: "," };
  const price = {
    placeholder: "From the price table",
    leftSection: "$",
    allowedDecimalSeparators: [".", ","],
  };
  return (
    <>
      <SimpleGrid cols={2}>
        <NumberInput label="Requests a minute" {...limit} {...bind("requests_per_minute")} />
        <NumberInput label="Tokens a minute" {...limit} {...bind("tokens_per_minute")} />
      </SimpleGrid>
      <div>
        <SimpleGrid cols={2}>
          <NumberInput label="Input price" {...price} {...bind("input_price")} />
          <NumberInput label="Output price" {...price} {...bind("output_price")} />
        </SimpleGrid>
        <Input.Description mt={6}>
          Per million tokens, for every model of this connection. Enter 0 for a server of your own.
        </Input.Description>
      </div>
    </>
  );
}
