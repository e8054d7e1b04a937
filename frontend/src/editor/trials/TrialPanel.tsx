import { Anchor, Loader, SegmentedControl, Text, UnstyledButton } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link } from "react-router";
import type { TableQuery, TrialTable } from "../../api/trialTable";
import { finishedCount } from "../../execution/progress";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount } from "../../ui/format";
import { useRunning } from "../running/store";
import { useEditor, useEditorState } from "../state/editor";
import { Agreement } from "./Agreement";
import { type Layout, useLayout, VARIANTS_HEIGHT, type View } from "./layout";
import { Resizer } from "./Resizer";
import { Rows } from "./Rows";
import { Toolbar } from "./Toolbar";
import classes from "./TrialPanel.module.css";
import { isGoing, useTable } from "./useTable";
import { VariantActions, VariantNotice } from "./VariantActions";
import { describeChanges, type Filter, judgeDifference } from "./wording";

function TrialSummary({ table: { sides, run, loop, is_stale } }: { table: TrialTable }) {
  const [side] = sides;
  const counts = run.loops[loop];
  const difference = side && describeChanges(side);
  const judgement = side && judgeDifference(side);
  return (
    <>
      <div className={classes.summary} role="status" aria-label="Agreement">
        {side?.score && <Agreement score={side.score} isSoFar={isGoing(run)} />}
        {difference && side?.base && (
          <Text
            size="sm"
            c="dimmed"
            truncate
            title={`Against ${side.base.trial ? "trial" : "run"} ${side.base.number}`}
          >
            Last edit: {difference.toLowerCase()}
            {judgement && `, ${judgement}`}
          </Text>
        )}
      </div>
      {isGoing(run) ? (
        <span className={classes.aside}>
          <Loader size={12} aria-hidden />
          {counts ? `${formatCount(finishedCount(counts))} of ${formatCount(counts.total)}` : "Starting"}
        </span>
      ) : (
        is_stale && <span className={classes.aside}>Edited since</span>
      )}
      <Anchor component={Link} to={`/runs/${run.id}`} size="sm" flex="none">
        Open
      </Anchor>
    </>
  );
}

function TrialNotice({ table: { run } }: { table: TrialTable }) {
  const trouble = run.status === "failed" ? run.error : run.status === "paused" && run.reason;
  if (!trouble) return null;
  return (
    <p className={classes.notice} data-tone="warning" title={trouble}>
      {run.status === "failed" ? "Stopped" : "Paused"}: {trouble}
    </p>
  );
}

/** An inner loop runs in full, and may have more rows than the table takes. */
function LengthNotice({ table: { run, loop, counts } }: { table: TrialTable }) {
  const [total, shown] = [run.loops[loop]?.total ?? 0, counts.all ?? 0];
  if (total <= shown || isGoing(run)) return null;
  return (
    <p className={classes.notice}>
      These are the first {formatCount(shown)} of {formatCount(total)} rows, and the figures are of these.
    </p>
  );
}

/** What one view shows in the bar, and below it. */
function Content({ layout: { view, isOpen } }: { layout: Layout }) {
  const [choice, setChoice] = useState<Pick<TableQuery, "loop" | "node">>({});
  const [filter, setFilter] = useState<{ only?: Filter; kept: Set<string> }>({ kept: new Set() });
  const [ticked, setTicked] = useState<ReadonlySet<number>>(new Set());
  const query = { ...choice, ...filter, variants: view === "variants" };
  const { data: table, error, isPending, refetch } = useTable(query, isOpen);
  const filterBy = (only?: Filter) => setFilter({ only, kept: new Set() });

  // Ticks and kept rows go by their place in one run's list, and a new trial may be of another.
  const [shown, setShown] = useState(table?.run.id);
  if (table && table.run.id !== shown) {
    setShown(table.run.id);
    setTicked(new Set());
    filterBy(filter.only);
  }
  function choose(chosen: typeof choice): void {
    setChoice(chosen);
    setTicked(new Set());
    filterBy(undefined);
  }

  return (
    <>
      <div className={classes.facts}>
        {table && (view === "variants" ? <VariantActions table={table} /> : <TrialSummary table={table} />)}
      </div>
      {isOpen && (
        <div className={classes.body}>
          {error && (
            <div className={classes.message}>
              <ErrorNotice error={error} onRetry={() => (choice.node ? choose({}) : refetch())} />
            </div>
          )}
          {isPending && <Loader size="sm" m="auto" aria-label="Loading the trial table" />}
          {table === null && (
            <Text size="sm" c="dimmed" m="auto">
              Try the flow, and its rows come here.
            </Text>
          )}
          {table && (
            <>
              <Toolbar
                table={table}
                only={filter.only}
                onFilter={filterBy}
                onChoose={choose}
                ticked={ticked}
                onUntick={() => setTicked(new Set())}
              />
              {view === "variants" ? <VariantNotice table={table} /> : <TrialNotice table={table} />}
              <LengthNotice table={table} />
              <Rows
                key={`${table.loop} ${table.step} ${filter.only}`}
                table={table}
                query={query}
                ticked={ticked}
                onTick={setTicked}
              />
            </>
          )}
        </div>
      )}
    </>
  );
}

/** Under the canvas: the sample's rows with the latest trial's results, or with those of a step's variants. */
export default function TrialPanel() {
  const { flowId, store } = useEditor();
  const [stored, change] = useLayout(flowId);
  const canVary = useEditorState(({ flow }) =>
    flow.nodes.some(({ kind, parent }) => kind === "llm" && parent),
  );
  const layout: Layout = canVary ? stored : { ...stored, view: "trial" };

  function open(view: View): void {
    const height = view === "variants" && layout.view !== view ? VARIANTS_HEIGHT : 0;
    change({ isOpen: true, view, height: Math.max(layout.height, height) });
    // The table takes its room from the canvas, and may open right over the step.
    if (!layout.isOpen || height > layout.height) store.reveal(store.state.getState().selection?.node);
  }
  const request = useRunning(({ tableRequest }) => tableRequest);
  const onRequest = useEffectEvent(open);
  useEffect(() => request && onRequest(request.view), [request]);
  // If it was left open, it comes after the flow has been fitted to the whole canvas.
  const onArrival = useEffectEvent(() => {
    const { flow, selection } = store.state.getState();
    if (layout.isOpen) store.reveal(selection?.node ?? flow.nodes.find(({ parent }) => parent)?.id);
  });
  useEffect(() => onArrival(), []);

  return (
    <aside
      className={classes.panel}
      aria-label="Trial table"
      style={layout.isOpen ? { height: layout.height } : undefined}
    >
      {layout.isOpen && <Resizer height={layout.height} onResize={(height) => change({ height })} />}
      <div className={classes.bar}>
        <UnstyledButton
          className={classes.title}
          aria-expanded={layout.isOpen}
          onClick={() => (layout.isOpen ? change({ isOpen: false }) : open(layout.view))}
        >
          <ChevronRight size={15} />
          Trial table
        </UnstyledButton>
        {canVary && (
          <SegmentedControl<View>
            size="xs"
            aria-label="What the table shows"
            data={[
              { value: "trial", label: "Results" },
              { value: "variants", label: "Variants" },
            ]}
            value={layout.view}
            onChange={open}
          />
        )}
      </div>
      <Content key={layout.view} layout={layout} />
    </aside>
  );
}
