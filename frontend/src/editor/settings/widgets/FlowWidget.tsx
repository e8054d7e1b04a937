import { Anchor, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { listFlows } from "../../../api/flows";
import { asText } from "../../../api/json";
import type { FlowSummary } from "../../../api/types";
import { Setting, TextButton } from "../../forms/controls";
import type { WidgetProps } from "../../forms/widget";
import { useSaveState } from "../../state/editor";

async function listEveryFlow(): Promise<FlowSummary[]> {
  const flows: FlowSummary[] = [];
  for (;;) {
    const { count, results } = await listFlows({ offset: flows.length, limit: 1000 });
    flows.push(...results);
    if (!results.length || flows.length >= count) return flows.sort((a, b) => a.name.localeCompare(b.name));
  }
}

export function FlowWidget({ field, value, onChange }: WidgetProps) {
  const workspace = useSaveState(({ saved }) => saved.workspace);
  const { data, error, isSuccess } = useQuery({ queryKey: ["flows", "all"], queryFn: listEveryFlow });
  const flows = (data ?? []).filter((flow) => flow.workspace === workspace);
  const written = asText(value);
  const chosen =
    flows.find(({ id, kept_names }) => id === written || kept_names.includes(written)) ??
    flows.find(({ name }) => name === written);
  const isRenamed = chosen && written !== chosen.id && written !== chosen.name;
  const hasNamesake = (flow: FlowSummary) =>
    flows.some((other) => other !== flow && [other.name, ...other.kept_names].includes(flow.name));
  const options = flows.map((flow) => ({
    value: flow.id,
    label: [flow.name, hasNamesake(flow) && flow.id.slice(0, 8), !flow.published_version && "not published"]
      .filter(Boolean)
      .join(" · "),
  }));
  const isMissing = isSuccess && !written.includes("{{");
  const unlisted = written ? `${written}${isMissing ? " (not found)" : ""}` : "Choose a flow";

  function choose(id: string) {
    const flow = flows.find((one) => one.id === id);
    // A name reads better on the card and survives an export, but only an id tells namesakes apart.
    if (flow) onChange(hasNamesake(flow) || flow.name.includes("{{") ? flow.id : flow.name);
  }

  const open = chosen && (
    <Anchor component={Link} to={`/flows/${chosen.id}`} target="_blank" size="xs">
      Open in a new tab
    </Anchor>
  );
  return (
    <Setting title={field.title} aside={open}>
      <NativeSelect
        aria-label={field.title}
        data={chosen ? options : [{ value: "", label: unlisted }, ...options]}
        value={chosen?.id ?? ""}
        error={error?.message}
        onChange={(event) => choose(event.target.value)}
      />
      {chosen && (
        <Text size="xs" c={chosen.published_version ? "dimmed" : "var(--app-danger)"}>
          {chosen.published_version
            ? `Its published version runs, which is now version ${chosen.published_version}.`
            : "Only a published flow can be run from here. Open it and publish it."}
          {isRenamed && (
            <>
              {" "}
              It was called “{written}”.{" "}
              <TextButton onClick={() => choose(chosen.id)}>Use its new name</TextButton>
            </>
          )}
        </Text>
      )}
    </Setting>
  );
}
