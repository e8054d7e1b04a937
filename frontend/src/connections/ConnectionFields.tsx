import { Button, Checkbox, Group, Input, PasswordInput, SimpleGrid, Stack } from "@mantine/core";
import { type ConnectionSettings, type Preset, usePresets } from "../api/connections";
import { NumberField } from "../ui/NumberField";

export function PresetPicker({ chosen, onPick }: { chosen?: Preset; onPick: (preset: Preset) => void }) {
  const presets = usePresets().data ?? [];
  return (
    <div>
      <Group gap="xs" role="group" aria-label="Presets">
        {presets.map((preset) => (
          <Button
            key={preset.name}
            size="xs"
            variant={preset === chosen ? "filled" : "default"}
            aria-pressed={preset === chosen}
            onClick={() => onPick(preset)}
          >
            {preset.name}
          </Button>
        ))}
      </Group>
      <Input.Description mt={8}>
        {chosen?.hint ?? "Pick one, or enter the address of any server with OpenAI’s Chat Completions API."}
      </Input.Description>
    </div>
  );
}

interface KeyFieldProps {
  /** Undefined keeps the saved key, and empty removes it. */
  value: string | undefined;
  saved: boolean;
  /** Whether the address is no longer the one that the key was saved for. */
  moved: boolean;
  needed: boolean;
  error?: string;
  onChange: (value: string | undefined) => void;
}

function placeholderFor({ value, saved, moved, needed }: KeyFieldProps): string {
  if (!saved) return needed ? "Paste your key" : "Leave empty if the server needs none";
  if (value === "") return "No key";
  return moved ? "Enter it again for the new address" : "Saved. Leave empty to keep it";
}

export function KeyField(props: KeyFieldProps) {
  const { value, saved, error, onChange } = props;
  return (
    <Stack gap={6}>
      <PasswordInput
        label="API key"
        placeholder={placeholderFor(props)}
        // Keeps the browser from filling in the studio's own password.
        autoComplete="new-password"
        value={value ?? ""}
        error={error}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
      {saved && (
        <Checkbox
          size="xs"
          label="Use no key"
          checked={value === ""}
          onChange={(event) => onChange(event.target.checked ? "" : undefined)}
        />
      )}
    </Stack>
  );
}

type Field = "requests_per_minute" | "tokens_per_minute" | "input_price" | "output_price";

interface LimitFieldsProps {
  settings: ConnectionSettings;
  errorOf: (field: Field) => string | undefined;
  onChange: (change: Partial<ConnectionSettings>) => void;
}

export function LimitFields({ settings, errorOf, onChange }: LimitFieldsProps) {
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
