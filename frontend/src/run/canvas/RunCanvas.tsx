import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { memo, useMemo, useState } from "react";
import { useKinds } from "../../api/flows";
import { getRunDocument } from "../../api/reports";
import type { Catalogue, Run } from "../../api/types";
import { Surface } from "../../editor/canvas/Surface";
import { nodesIn } from "../../editor/document/model";
import { createDiagram, type Diagram, EditorContext } from "../../editor/state/editor";
import { ControlBar, ItemPicker } from "../../editor/watching/ItemPicker";
import { useShownRun } from "../../editor/watching/useShownRun";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Loading } from "../../ui/Loading";
import type { TabProps } from "../useView";
import { useView } from "../useView";
import classes from "./RunCanvas.module.css";
import { viewOfItem } from "./viewOfItem";

/** The run changes with every message, and only the cards concerned should hear of it. */
const StillSurface = memo(Surface);

function Picker({ run, loop }: TabProps) {
  const [view, setView] = useView();
  const places = useShownRun(run, view.item);
  return (
    <ControlBar>
      <ItemPicker
        run={run}
        item={view.item}
        places={places}
        onChoose={(item) => setView({ tab: view.tab, ...viewOfItem(run, loop, item) })}
      />
    </ControlBar>
  );
}

/** A run counts iterations, which are the length of the list only in an outermost loop that takes no batches. */
function useAnnotations({ loops }: Run, { store }: Diagram) {
  const lengths = JSON.stringify(
    nodesIn(store.state.getState().flow, undefined)
      .filter(({ id, config }) => Object.hasOwn(loops, id) && !config?.batch_size)
      .map(({ id }) => [id, loops[id]?.source_total]),
  );
  // Keyed by text, so that a message which changes no length draws no card again.
  return useMemo(() => ({ lengths: new Map<string, number>(JSON.parse(lengths)), problems: [] }), [lengths]);
}

function Drawn({ document, catalogue, ...shown }: TabProps & { document: unknown; catalogue: Catalogue }) {
  const [diagram] = useState(() => createDiagram(document, catalogue));
  const annotations = useAnnotations(shown.run, diagram);
  return (
    <EditorContext value={diagram}>
      <ReactFlowProvider>
        <section aria-label="Canvas" className={classes.frame}>
          <Picker {...shown} />
          <StillSurface annotations={annotations} />
        </section>
      </ReactFlowProvider>
    </EditorContext>
  );
}

function useDocument({ id }: Run) {
  return useQuery({
    queryKey: ["run document", id],
    queryFn: () => getRunDocument(id),
    staleTime: "static",
  });
}

/** The version that this run runs, with its counts and the chosen item's way. */
export default function RunCanvas({ run, loop }: TabProps) {
  const [catalogue, document] = [useKinds(), useDocument(run)];
  if (catalogue.data && document.data)
    return <Drawn run={run} loop={loop} document={document.data} catalogue={catalogue.data} />;
  const failed = [catalogue, document].find(({ error }) => error);
  if (!failed?.error) return <Loading />;
  return (
    <Stack p="md">
      <ErrorNotice error={failed.error} onRetry={failed.refetch} />
    </Stack>
  );
}
