import { Group, Stack } from "@mantine/core";
import { lazy } from "react";
import { Navigate, useParams } from "react-router";
import type { LoopCounts } from "../api/types";
import { useCorrections } from "../corrections/following";
import { Unsaved } from "../corrections/Unsaved";
import { useLiveRun } from "../execution/live/hooks";
import { finishedCount, hasEnded } from "../execution/progress";
import { viewSearch } from "../execution/view";
import { UnloadedPage } from "../shell/ErrorPages";
import { usePageTitle } from "../shell/Page";
import { TopBar } from "../shell/TopBar";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Loading } from "../ui/Loading";
import { OnDemand } from "../ui/OnDemand";
import { STATUSES, type Status, statusOf } from "../ui/StatusBadge";
import { RunActions } from "./actions/RunActions";
import { ItemDrawer } from "./drawer/ItemDrawer";
import { begunLoops } from "./outline";
import classes from "./RunPage.module.css";
import { StaleNotice } from "./retry/StaleNotice";
import { ListEffects } from "./summary/ListEffects";
import {
  CorrectionsElsewhere,
  FailuresElsewhere,
  Fallbacks,
  QueuedNotice,
  StopNotice,
  UnmetNotice,
  WaitingNotice,
} from "./summary/Notices";
import { RunHeading } from "./summary/RunHeading";
import { RunSavings, RunStats } from "./summary/RunStats";
import { TabSwitch, tabsOf } from "./tabs";
import { useOpensOnReport } from "./useOpensOnReport";
import { useView } from "./useView";

const ProviderNotice = lazy(() => import("./actions/ProviderNotice"));

/** Comes first in the tab's title, where little else fits. */
function tabProgress(status: Status, counts: LoopCounts | undefined): string {
  if (status !== "running" || !counts?.total) return STATUSES[status].label;
  return `${Math.floor((100 * finishedCount(counts)) / counts.total)}%`;
}

function LiveRun({ runId }: { runId: string }) {
  const { run, error, refetch, reconnecting } = useLiveRun(runId);
  const [view] = useView();
  const loops = run ? begunLoops(run) : [];
  const loop = loops.find(({ id }) => id === view.loop) ?? loops[0];
  usePageTitle(
    run && tabProgress(statusOf(run), loop && run.loops[loop.id]),
    run && (run.name || `Run ${run.number}`),
    run?.flow_name,
  );
  const corrections = useCorrections(runId);
  const opening = useOpensOnReport(run);
  if (!run) return <UnloadedPage error={error} onRetry={refetch} />;
  if (view.step) {
    const around = run.outline.find(({ id }) => id === view.step)?.parent ?? undefined;
    return <Navigate to={viewSearch({ ...view, step: undefined, loop: around })} replace />;
  }
  // The other parts of a view are about its loop's items, so only one that says nothing of them moves on.
  const main = loops.find(({ only_fetches }) => !only_fetches);
  if (!opening && main && main !== loop && viewSearch({ ...view, tab: undefined }) === "?")
    return <Navigate to={viewSearch({ ...view, loop: main.id })} replace />;

  const { tab } = tabsOf({ run, loop }, view.tab);
  return (
    <div className={classes.page}>
      <TopBar
        flow={{ id: run.flow, tab: "runs" }}
        title={run.flow_name}
        actions={<RunActions run={run} loop={loop} showsOutput={tab.value === "output"} />}
      />
      <div className={classes.columns}>
        <main className={classes.main}>
          <Stack gap="xs" p="md" pb="sm">
            <Group gap="4px 16px" mih={32}>
              <RunHeading run={run} reconnecting={reconnecting} />
              <TabSwitch run={run} loop={loop} />
            </Group>
            <RunStats run={run} loop={loop} />
            <RunSavings run={run} />
            <ListEffects run={run} />
            {error && <ErrorNotice error={error} onRetry={refetch} />}
            {run.status === "queued" && <QueuedNotice run={run} />}
            <StopNotice run={run} />
            <UnmetNotice run={run} />
            {!hasEnded(run.status) && <WaitingNotice run={run} />}
            <OnDemand>{run.provider && <ProviderNotice run={run} provider={run.provider} />}</OnDemand>
            <FailuresElsewhere run={run} shown={tab.value === "table" ? loop?.id : undefined} />
            <Fallbacks run={run} />
            <CorrectionsElsewhere run={run} count={corrections?.elsewhere} />
            {tab.value !== "table" && <StaleNotice run={run} counts={corrections} />}
          </Stack>
          <OnDemand key={tab.value} fallback={<Loading />}>
            {opening ? <Loading /> : <tab.Panel run={run} loop={loop} />}
          </OnDemand>
          {/* These come while someone corrects. Above the table they would push its rows from under the pointer. */}
          {tab.value === "table" && <StaleNotice run={run} counts={corrections} isFooter />}
          <Unsaved run={run.id} onSettled={() => document.getElementById("item-table")?.focus()} />
        </main>
        {tab.hasDrawer && loop && view.item && <ItemDrawer run={run} loop={loop} path={view.item} />}
      </div>
    </div>
  );
}

export function RunPage() {
  const { runId = "" } = useParams();
  // A retry opens another run on this same route, and must inherit none of this one's state.
  return <LiveRun key={runId} runId={runId} />;
}
