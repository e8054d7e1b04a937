import { Button, Group, Input } from "@mantine/core";
import { type Preset, usePresets } from "../api/connections";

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
