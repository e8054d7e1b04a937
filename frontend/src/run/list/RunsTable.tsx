import { Loader, Table, Text } from "@mantine/core";
import type { ListedRun, RunScore } from "../../api/scores";
import { describeNewRows, describeProgress, secondsTaken } from "../../execution/progress";
import { formatPath } from "../../execution/view";
import {
  describeBasis,
  describeInterval,
  formatAgreement,
  formatMargin,
  restsOnReviews,
} from "../../scoring/words";
import { formatCost, formatCount, formatDuration, formatPlural } from "../../ui/format";
import { ListTable, RowLink } from "../../ui/ListTable";
import { StatusBadge, statusOf } from "../../ui/StatusBadge";
import { TimeAgo } from "../../ui/TimeAgo";
import { useDueScores } from "./useDueScores";

function Agreement({ score }: { score: RunScore }) {
  const { agreed, compared, result, expected } = score;
  const isOfReviews = restsOnReviews(score);
  const about = [
    `${result} agrees with ${expected ?? "people’s corrections"} in ${formatCount(agreed)} of ${formatCount(compared)}.`,
    compared > 0 && !isOfReviews && describeInterval(score),
    describeBasis(score),
  ];
  return (
    // Above the row's link, or pointing at it would show nothing.
    <Text span inherit pos="relative" title={about.filter(Boolean).join(" ")}>
      {formatAgreement(score)}{" "}
      <Text span size="xs" c="dimmed">
        {isOfReviews ? `of ${formatCount(compared)} reviewed` : formatMargin(score.margin)}
        {score.is_weighted && " weighted"}
      </Text>
      {/* They are often the hardest rows, so leaving them out raises the figure by itself. */}
      {score.examples > 0 && (
        <Text span display="block" size="xs" c="dimmed">
          without {formatPlural(score.examples, "example")}
        </Text>
      )}
    </Text>
  );
}

export function RunsTable({ runs, showFlow }: { runs: ListedRun[]; showFlow?: boolean }) {
  const unscored = useDueScores(runs);
  const hasModels = runs.some(({ models }) => models.length > 0);
  const hasScores = hasModels || runs.some(({ score }) => score);
  const headings = [
    "Run",
    "State",
    "Items",
    hasModels && "Model",
    hasScores && "Agreement",
    "Cost",
    "Took",
    "Started",
  ];
  return (
    <ListTable label="Runs" headings={headings.filter((heading) => heading !== false)}>
      {runs.map((run) => {
        const seconds = secondsTaken(run);
        const notes = [
          showFlow ? run.flow_name : `version ${run.version}`,
          run.parent?.iteration.length && `for item ${formatPath(run.parent.iteration)}`,
          run.trial && "trial",
          run.triggered_by &&
            (run.started_by ? `by ${run.started_by}, through a form` : `by ${run.triggered_by}`),
          run.retry_of && "retry",
        ];
        return (
          <Table.Tr key={run.id}>
            <Table.Td>
              <RowLink to={`/runs/${run.id}`}>
                Run {run.number}
                {run.name && ` · ${run.name}`}
              </RowLink>
              <Text span size="sm" c="dimmed" ml="xs">
                {notes.filter(Boolean).join(" · ")}
              </Text>
            </Table.Td>
            <Table.Td>
              <StatusBadge status={statusOf(run)} />
            </Table.Td>
            <Table.Td>
              {describeProgress(run)}
              <Text size="xs" c="dimmed">
                {describeNewRows(run)}
              </Text>
            </Table.Td>
            {hasModels && (
              <Table.Td>
                <Text inherit maw={180} truncate>
                  {run.models.join(", ")}
                </Text>
              </Table.Td>
            )}
            {hasScores && (
              <Table.Td>
                {run.score && <Agreement score={run.score} />}
                {run.score_is_due && !unscored.has(run.id) && (
                  <Loader size={12} color="gray" role="img" aria-label="Being scored" />
                )}
              </Table.Td>
            )}
            <Table.Td c="dimmed">
              {formatCost(run.cost)}
              {run.tokens_estimated && Boolean(run.cost) && " (estimated)"}
            </Table.Td>
            <Table.Td c="dimmed">{seconds !== null && formatDuration(seconds)}</Table.Td>
            <Table.Td c="dimmed">
              <TimeAgo time={run.created_at} />
            </Table.Td>
          </Table.Tr>
        );
      })}
    </ListTable>
  );
}
