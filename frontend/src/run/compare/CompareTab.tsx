import { Button, Group, Loader } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type Comparison, getComparison } from "../../api/reports";
import { listRuns } from "../../api/runs";
import type { OutlineNode, Run } from "../../api/types";
import { formatShare } from "../../scoring/words";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { formatCount, formatPlural } from "../../ui/format";
import { Loading } from "../../ui/Loading";
import { Picker } from "../../ui/Picker";
import { Card, ColumnPickers, LoopPicker } from "../insight/controls";
import classes from "../insight/insight.module.css";
import { useRefetchWhileRunning } from "../insight/useRefetchWhileRunning";
import type { TabProps } from "../useView";
import { useView } from "../useView";
import { ComparedItems, GROUPS, offsetOf, PAGE_SIZE } from "./ComparedItems";
import { Differences } from "./Differences";
import { describeRun, likeliestOther } from "./otherRuns";
import { Scores } from "./Scores";

const MOST_OFFERED = 200;

function Overview({ comparison, expected }: { comparison: Comparison; expected: string | undefined }) {
  const { agreed, both_succeeded: both, other, differences, key } = comparison;
  const by = key ? `, matched by ${key}` : "";
  return (
    <div className={classes.cards} style={{ alignItems: "stretch" }}>
      <Card
        title={
          both ? `${formatShare(agreed, both)} of the answers are the same` : "No item succeeded in both"
        }
        about={both ? `${formatCount(agreed)} of ${formatPlural(both, "item")} done in both${by}` : undefined}
      >
        <Scores comparison={comparison} expected={expected} />
      </Card>
      <Card title="What differs" about={`From run ${other.run.number} to this one`}>
        <Differences differences={differences} />
      </Card>
    </div>
  );
}

function Compared({
  run,
  loop,
  against,
  picker,
}: {
  run: Run;
  loop: OutlineNode;
  against: string;
  picker: ReactNode;
}) {
  const [view] = useView();
  const show = GROUPS.find((group) => group === view.show) ?? "changed";
  const asked = {
    loop: loop.id,
    against,
    column: view.column,
    expected: view.expected,
    show,
    offset: offsetOf(view.page),
    limit: PAGE_SIZE,
  };
  const query = useQuery({
    queryKey: ["comparison", run.id, asked],
    queryFn: ({ signal }) => getComparison(run.id, asked, signal),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  const { data: comparison, error } = query;
  useRefetchWhileRunning(query, comparison?.other.run.status === "running" ? "running" : run.status);
  const expected =
    comparison?.columns.find(({ key }) => key === comparison.expected)?.name ??
    (comparison?.reviewed ? "corrections" : undefined);
  return (
    <div className={classes.tab}>
      <Group gap="md" mih={30}>
        {picker}
        <LoopPicker run={run} loop={loop} />
        {comparison && <ColumnPickers run={run} loop={loop} choice={comparison} />}
        {query.isPlaceholderData && <Loader size="xs" role="status" aria-label="Comparing" />}
      </Group>
      {error && <ErrorNotice error={error} onRetry={query.refetch} />}
      {query.isPending && <Loading />}
      {comparison && <Overview comparison={comparison} expected={expected} />}
      {comparison && <ComparedItems comparison={comparison} show={show} expected={expected} />}
    </div>
  );
}

export default function CompareTab({ run, loop }: TabProps) {
  const [view, setView] = useView();
  const asked = { flow: run.flow, limit: MOST_OFFERED };
  const runs = useQuery({
    queryKey: ["runs", asked],
    queryFn: () => listRuns(asked),
    refetchOnWindowFocus: false,
  });
  if (runs.error) return <ErrorNotice error={runs.error} onRetry={runs.refetch} />;
  if (!runs.data || !loop) return <Loading />;
  const others = runs.data.results.filter(({ id, loops }) => id !== run.id && Object.keys(loops).length > 0);
  const against = view.against ?? likeliestOther(run, others)?.id;
  if (against === undefined) {
    const open = (
      <Button component={Link} to={`/flows/${run.flow}`} variant="default">
        Open the flow
      </Button>
    );
    return (
      <EmptyState icon={GitCompareArrows} title="No other run to compare with" actions={open}>
        Change the prompt or the model and run the flow again. You then see here which answers changed, and
        what each run cost.
      </EmptyState>
    );
  }
  const options = others.map((other) => ({ value: other.id, label: describeRun(other) }));
  const picker = (
    <Picker
      label="Compare with"
      data={
        others.some(({ id }) => id === against)
          ? options
          : [...options, { value: against, label: "Another run" }]
      }
      value={against}
      onChange={({ target }) => setView({ ...view, against: target.value, show: undefined, page: undefined })}
    />
  );
  return <Compared key={loop.id} run={run} loop={loop} against={against} picker={picker} />;
}
