import { Anchor, Button, Loader } from "@mantine/core";
import { X } from "lucide-react";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { useLiveRun } from "../../execution/live/hooks";
import { viewSearch } from "../../execution/view";
import { IconButton } from "../../ui/IconButton";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { useDiagram, useEditorState } from "../state/editor";
import classes from "./control.module.css";
import { ControlBar, ItemPicker } from "./ItemPicker";
import { useShownRun } from "./useShownRun";

function Shown({ run, reconnecting }: { run: Run; reconnecting: boolean }) {
  const { store } = useDiagram();
  const item = useEditorState(({ watched }) => (watched?.item?.length ? watched.item : undefined));
  const items = useShownRun(run, item);
  return (
    <>
      <Anchor
        component={Link}
        to={`/runs/${run.id}${viewSearch({ item: item?.slice(0, 1) })}`}
        size="sm"
        fw={600}
      >
        {run.trial === null ? "Run" : "Trial"} {run.number}
      </Anchor>
      {reconnecting ? (
        <span className={classes.dimmed}>Reconnecting…</span>
      ) : (
        <StatusBadge status={statusOf(run)} />
      )}
      <span className={classes.divider} />
      <ItemPicker run={run} item={item} places={items} onChoose={(chosen) => store.watch({ item: chosen })} />
    </>
  );
}

/** Says which run the editor's canvas shows, chooses an item in it, and dismisses it. */
export default function WatchedRun({ runId }: { runId: string }) {
  const { store } = useDiagram();
  const { run, error, refetch, reconnecting } = useLiveRun(runId);
  return (
    <ControlBar>
      {run && <Shown run={run} reconnecting={reconnecting} />}
      {!run && !error && <Loader size={14} aria-label="Loading the run" />}
      {!run && error && (
        <>
          The run could not be loaded.
          <Button size="compact-sm" variant="subtle" onClick={() => refetch()}>
            Try again
          </Button>
        </>
      )}
      <IconButton
        label="Hide this run"
        Icon={X}
        size={26}
        onClick={() => store.watch({ run: undefined, item: undefined })}
      />
    </ControlBar>
  );
}
