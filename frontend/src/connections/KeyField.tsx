import { Checkbox, PasswordInput, Stack } from "@mantine/core";

interface Props {
  /** Undefined keeps the saved key, and empty removes it. */
  value: string | undefined;
  saved: boolean;
  /** Whether the address is no longer the one that the key was saved for. */
  moved: boolean;
  needed: boolean;
  error?: string;
  onChange: (value: string | undefined) => void;
}

function placeholderFor({ value, saved, moved, needed }: Props): string {
  if (!saved) return needed ? "Paste your key" : "Leave empty if the server needs none";
  if (value === "") return "No key";
  return moved ? "Enter it again for the new address" : "Saved. Leave empty to keep it";
}

export function KeyField(props: Props) {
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
