import { Stack, Text, Title } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { ErrorNotice } from "../ui/ErrorNotice";
import { Pager } from "../ui/Pager";
import { StatusBadge, statusOf } from "../ui/StatusBadge";
import { TimeAgo } from "../ui/TimeAgo";
import classes from "./forms.module.css";
import { RUNS_IN_A_PAGE, runPath, useRuns } from "./requests";
import { describeProgress, titleOf } from "./wording";

export function YourRuns({ form }: { form: string }) {
  const [offset, setOffset] = useState(0);
  const { data, error, refetch } = useRuns(form, offset);
  if (!data?.count && !error) return null;
  return (
    <Stack component="section" aria-label="Your runs" gap="xs">
      <Title order={2}>Your runs</Title>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {!!data?.count && (
        <>
          <ul className={classes.links}>
            {data.results.map((run) => (
              <li key={run.id}>
                <Link to={runPath(form, run.id)}>
                  <div>
                    <Text fw={500} truncate>
                      {titleOf(run)}
                    </Text>
                    <Text size="sm" c="dimmed">
                      <TimeAgo time={run.created_at} />
                      {run.progress && ` · ${describeProgress(run)}`}
                    </Text>
                  </div>
                  <StatusBadge status={statusOf(run)} />
                  <ChevronRight size={16} />
                </Link>
              </li>
            ))}
          </ul>
          <Pager count={data.count} size={RUNS_IN_A_PAGE} offset={offset} onChange={setOffset} />
        </>
      )}
    </Stack>
  );
}
