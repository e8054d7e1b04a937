import { Modal, Skeleton, Stack, Text } from "@mantine/core";
import { lazy, useState } from "react";
import { asText } from "../../../api/json";
import { OnDemand } from "../../../ui/OnDemand";
import type { Field } from "../../document/fields";
import { Fold, Setting, TextButton } from "../../forms/controls";
import { unlessEmpty, type WidgetProps } from "../../forms/widget";

const PythonInput = lazy(() => import("./PythonInput"));

function Abilities({ field }: { field: Field }) {
  return (
    <Stack gap={6}>
      <Text size="xs">
        <b>Modules:</b> {field.modules.join(", ")}. Some have only their common parts.
      </Text>
      <Text size="xs">
        <b>Lacking:</b> every other module, files, the network, the environment, {field.lacking.join(", ")}.
      </Text>
    </Stack>
  );
}

export function CodeWidget({ field, value, onType }: WidgetProps) {
  const [isLarge, setLarge] = useState(false);
  const hasSandbox = field.modules.length > 0;
  const input = (
    <OnDemand fallback={<Skeleton height={142} />}>
      <PythonInput
        label={field.title}
        value={asText(value)}
        isLarge={isLarge}
        onChange={(text) => onType(unlessEmpty(field, text))}
      />
    </OnDemand>
  );
  return (
    <>
      <Setting
        title={field.title}
        description={`${field.description ?? ""} Tab indents; Esc, then Tab, moves on.`}
        aside={<TextButton onClick={() => setLarge(true)}>Enlarge</TextButton>}
      >
        {isLarge ? <Skeleton height={142} animate={false} /> : input}
      </Setting>
      {hasSandbox && (
        <Fold title="Modules, and what is lacking" isInline>
          <Abilities field={field} />
        </Fold>
      )}
      <Modal opened={isLarge} onClose={() => setLarge(false)} title={field.title} size={860}>
        <Stack>
          {isLarge && input}
          {hasSandbox && <Abilities field={field} />}
        </Stack>
      </Modal>
    </>
  );
}
