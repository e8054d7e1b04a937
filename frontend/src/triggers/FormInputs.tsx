import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import type { FlowInput } from "../api/triggers";
import { InputField, type Typed } from "./InputFields";

interface Props {
  inputs: FlowInput[];
  /** Has an entry for each input with a fixed value, also before that is typed. */
  typed: Typed;
  fromFlow: string[];
  showsRefusals: boolean;
  onChange: (typed: Typed, fromFlow: string[]) => void;
}

function optionsOf({ file, has_default }: FlowInput, isFromFlow: boolean) {
  const own = file ? `Always use ${file}` : "Always use its default";
  return [
    { value: "asked", label: "Ask for it" },
    // One whose file has since been removed still shows as it is stored.
    ...(file || has_default || isFromFlow ? [{ value: "flow", label: own }] : []),
    { value: "fixed", label: "Fix its value here" },
  ];
}

/** For each input, whether a form asks for it, or takes the flow's own or a fixed value. */
export function FormInputs({ inputs, typed, fromFlow, showsRefusals, onChange }: Props) {
  function choose(name: string, source: string) {
    const fixed = new Map(typed);
    if (source === "fixed") fixed.set(name, "");
    else fixed.delete(name);
    const others = fromFlow.filter((each) => each !== name);
    onChange(fixed, source === "flow" ? [...others, name] : others);
  }
  if (inputs.length === 0) return null;
  return (
    <Stack gap={6} role="group" aria-label="Inputs">
      <Text size="sm" fw={500}>
        Inputs
      </Text>
      {inputs.map((input) => {
        const { name } = input;
        const isFromFlow = fromFlow.includes(name);
        return (
          <Stack key={name} gap={6}>
            <Group gap="sm" wrap="nowrap">
              <Text size="sm" flex={1} truncate>
                {name}
              </Text>
              <NativeSelect
                aria-label={`Input: ${name}`}
                w="62%"
                data={optionsOf(input, isFromFlow)}
                value={typed.has(name) ? "fixed" : isFromFlow ? "flow" : "asked"}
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
                onChange={(changed) => onChange(changed, fromFlow)}
              />
            )}
          </Stack>
        );
      })}
    </Stack>
  );
}
