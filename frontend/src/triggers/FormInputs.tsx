import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import type { FlowInput } from "../api/triggers";
import { InputField, type Typed } from "./InputFields";

interface Props {
  inputs: FlowInput[];
  /** Has an entry for each input with a fixed value, also before that is typed. */
  typed: Typed;
  fromFlow: string[];
  asked: string[];
  showsRefusals: boolean;
  onChange: (typed: Typed, fromFlow: string[], asked: string[]) => void;
}

function optionsOf({ file, has_default }: FlowInput, source: string) {
  const own = file ? `Always use ${file}` : "Always use its default";
  return [
    ...(source ? [] : [{ value: "", label: "Choose…" }]),
    { value: "asked", label: "Ask for it" },
    // One whose file has since been removed still shows as it is stored.
    ...(file || has_default || source === "flow" ? [{ value: "flow", label: own }] : []),
    { value: "fixed", label: "Fix its value here" },
  ];
}

/** For each input, whether a form asks for it, or takes the flow's own or a fixed value. */
export function FormInputs({ inputs, typed, fromFlow, asked, showsRefusals, onChange }: Props) {
  function choose(name: string, source: string) {
    const fixed = new Map(typed);
    if (source === "fixed") fixed.set(name, "");
    else fixed.delete(name);
    const changed = (names: string[], own: string) => [
      ...names.filter((each) => each !== name),
      ...(source === own ? [name] : []),
    ];
    onChange(fixed, changed(fromFlow, "flow"), changed(asked, "asked"));
  }
  if (inputs.length === 0) return null;
  return (
    <Stack gap={6} role="group" aria-label="Inputs">
      <Text size="sm" fw={500}>
        Inputs
      </Text>
      {inputs.map((input) => {
        const { name } = input;
        const source = typed.has(name)
          ? "fixed"
          : fromFlow.includes(name)
            ? "flow"
            : asked.includes(name)
              ? "asked"
              : "";
        return (
          <Stack key={name} gap={6}>
            <Group gap="sm" wrap="nowrap">
              <Text size="sm" flex={1} truncate>
                {name}
              </Text>
              <NativeSelect
                aria-label={`Input: ${name}`}
                w="62%"
                data={optionsOf(input, source)}
                value={source}
                error={!source}
                onChange={({ target }) => choose(name, target.value)}
              />
            </Group>
            {typed.has(name) && (
              <InputField
                aria-label={`Value of ${name}`}
                w="62%"
                ml="auto"
                input={input}
                typed={typed}
                showsRefusals={showsRefusals}
                onChange={(changed) => onChange(changed, fromFlow, asked)}
              />
            )}
          </Stack>
        );
      })}
    </Stack>
  );
}
