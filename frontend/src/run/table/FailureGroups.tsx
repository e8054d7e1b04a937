import { Anchor, Loader, Text, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState } from "react";
import type { Pass } from "../../api/runs";
import type { Run } from "../../api/types";
import { failuresQuery } from "../../execution/queries";
import { formatCount, formatPlural } from "../../ui/format";
import { RetryFailed } from "../retry/RetryFailed";
import { useView } from "../useView";
import classes from "./FailureGroups.module.css";
import { unfiltered } from "./filters";

const SHOWN_AT_FIRST = 3;

export function FailureGroups({ run, pass, failed }: { run: Run; pass: Pass; failed: number }) {
  const [view, setView] = useView();
  const [expanded, setExpanded] = useState(false);
  const { data: failures = [], isPending, isLoadingError, refetch } = useQuery(failuresQuery(run.id, pass));
  const shown = failures.filter(
    ({ cause }, rank) => expanded || rank < SHOWN_AT_FIRST || cause === view.cause,
  );
  const hidden = failures.length - shown.length;
  // The server lists only the commonest causes.
  const unlisted = failed - failures.reduce((sum, { count }) => sum + count, 0);
  const choose = (cause: string | undefined) =>
    setView({ ...unfiltered(view), sort: view.sort, state: cause ? "failed" : undefined, cause });
  return (
    <section aria-label="Failures by cause" className={classes.bar}>
      <div className={classes.causes}>
        <Text size="sm" fw={600} c="var(--app-danger)" mr={4}>
          {formatCount(failed)} failed
        </Text>
        {isPending && <Loader size={12} color="gray" />}
        {isLoadingError && (
          <Anchor component="button" size="xs" underline="always" onClick={() => refetch()}>
            The causes could not be loaded. Try again
          </Anchor>
        )}
        {shown.map(({ cause, count }) => (
          <UnstyledButton
            key={cause}
            className={classes.cause}
            title={cause}
            aria-pressed={cause === view.cause}
            onClick={() => choose(cause === view.cause ? undefined : cause)}
          >
            {cause === view.cause && <Check size={12} aria-hidden />}
            <span>
              {formatCount(count)} × {cause}
            </span>
          </UnstyledButton>
        ))}
        {expanded && unlisted > 0 && (
          <Text size="xs" c="dimmed">
            and {formatCount(unlisted)} with rarer causes
          </Text>
        )}
        {(hidden > 0 || expanded) && (
          <Anchor
            component="button"
            size="xs"
            c="dimmed"
            underline="always"
            onClick={() => setExpanded(!expanded)}
          >
            {expanded ? "Show fewer" : formatPlural(hidden, "more cause")}
          </Anchor>
        )}
      </div>
      <div className={classes.retry}>
        <RetryFailed run={run} pass={pass} failed={failed} />
      </div>
    </section>
  );
}
