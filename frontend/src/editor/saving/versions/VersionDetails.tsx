import { Button, Group, SegmentedControl, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { getVersion, getVersionDifferences, keepVersion } from "../../../api/flows";
import { sameJson } from "../../../api/json";
import { useAction } from "../../../api/useAction";
import { exportFlow } from "../../../flows/flowFiles";
import { ErrorNotice } from "../../../ui/ErrorNotice";
import { Loading } from "../../../ui/Loading";
import type { FlowDocument } from "../../document/model";
import { openDocument } from "../../document/open";
import { notify } from "../../notify";
import { useEditor, useEditorState } from "../../state/editor";
import { saveFirst } from "../draft";
import { DifferenceList } from "./DifferenceList";
import classes from "./versions.module.css";

const NOTHING: FlowDocument = { nodes: [], edges: [] };

function useVersion(number: number) {
  const { flowId, kinds } = useEditor();
  return useQuery({
    queryKey: ["version", flowId, number],
    queryFn: async () =>
      number ? openDocument((await getVersion(flowId, number)).document, kinds).flow : NOTHING,
    staleTime: "static",
  });
}

function Differences({ number, base, flow }: { number: number; base: FlowDocument; flow: FlowDocument }) {
  const { flowId } = useEditor();
  const { data, error, refetch } = useQuery({
    queryKey: ["version differences", flowId, number, base],
    queryFn: () => getVersionDifferences(flowId, number, base.nodes.length ? base : undefined),
    staleTime: "static",
    gcTime: 0,
  });
  if (error) return <ErrorNotice error={error} onRetry={refetch} />;
  if (!data) return <Loading />;
  if (data.name || data.steps.length || data.wires_added.length || data.wires_removed.length)
    return <DifferenceList {...data} />;
  return (
    <Text size="sm" c="dimmed">
      {sameJson(base, flow) ? "Nothing differs." : "Only the layout or the notes differ."}
    </Text>
  );
}

export function VersionDetails({ number, onRestored }: { number: number; onRestored: () => void }) {
  const editor = useEditor();
  const draft = useEditorState((state) => state.flow);
  const [against, setAgainst] = useState("earlier");
  const [version, earlier] = [useVersion(number), useVersion(number - 1)];
  const restore = useAction({
    async mutationFn(flow: FlowDocument) {
      // Undo ends with the tab, so the draft that gives way is kept as well.
      await saveFirst(editor);
      const kept = await keepVersion(editor.flowId);
      editor.store.edit(() => flow);
      editor.store.reveal();
      notify({
        message: `Restored version ${number}. The draft that it replaced is version ${kept.number}.`,
      });
    },
    onSuccess: onRestored,
  });
  const failed = [version, earlier].find(({ error }) => error);
  if (failed?.error) return <ErrorNotice error={failed.error} onRetry={failed.refetch} />;
  if (!version.data || !earlier.data) return <Loading />;

  const flow = version.data;
  const base = against === "draft" ? draft : earlier.data;
  const ways = [
    { value: "earlier", label: number > 1 ? `Since version ${number - 1}` : "Its steps" },
    { value: "draft", label: "What restoring changes" },
  ];
  return (
    <>
      <Group gap="xs">
        <Title order={3} fz="lg" mr="auto">
          Version {number}
        </Title>
        <Button
          size="xs"
          variant="default"
          onClick={() => exportFlow(flow, `${flow.name ?? "Flow"} v${number}`)}
        >
          Export
        </Button>
        {editor.canEdit && (
          <Button
            size="xs"
            disabled={sameJson(flow, draft)}
            loading={restore.isPending}
            onClick={() => restore.mutate(flow)}
          >
            {sameJson(flow, draft) ? "This is the draft" : "Restore"}
          </Button>
        )}
      </Group>
      {restore.error && <ErrorNotice error={restore.error} />}
      <SegmentedControl
        size="xs"
        flex="none"
        aria-label="Compare"
        data={ways}
        value={against}
        onChange={setAgainst}
      />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className={classes.differences} aria-label="Differences" tabIndex={0}>
        <Differences number={number} base={base} flow={flow} />
      </section>
    </>
  );
}
