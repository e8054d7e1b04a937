import { Anchor, NativeSelect } from "@mantine/core";
import { Link } from "react-router";
import { useConnections } from "../../../api/connections";
import { Setting } from "../controls";
import { asText, type WidgetProps } from "./widget";

export function ConnectionWidget({ field, value, onChange }: WidgetProps) {
  const connections = useConnections();
  const chosen = asText(value);
  const options = [
    { value: "", label: "Default connection" },
    ...(connections.data ?? []).map(({ name, default_model }) => ({
      value: name,
      label: default_model ? `${name} · ${default_model}` : name,
    })),
  ];
  const missing = { value: chosen, label: connections.isSuccess ? `${chosen} (not found)` : chosen };
  const manage = (
    <Anchor component={Link} to="/connections" size="xs">
      Manage connections
    </Anchor>
  );
  return (
    <Setting title={field.title} aside={manage}>
      <NativeSelect
        aria-label={field.title}
        data={options.some((option) => option.value === chosen) ? options : [...options, missing]}
        value={chosen}
        error={connections.error?.message}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
    </Setting>
  );
}
