import { Anchor, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { formatPlural } from "../../ui/format";
import { begunLoops } from "../outline";
import { viewSearch } from "../view";

/** Without this, a run could read "Partly done" above a table in which nothing failed. */
export function FailuresElsewhere({ run, shown }: { run: Run; shown: string | undefined }) {
  return begunLoops(run).map(({ id, title }) => {
    const failed = run.loops[id]?.failed;
    if (!failed || id === shown) return null;
    return (
      <Text key={id} size="sm">
        <Anchor
          component={Link}
          to={viewSearch({ loop: id, state: "failed" })}
          inherit
          c="var(--app-danger)"
          underline="always"
        >
          {formatPlural(failed, "item")} failed in the loop “{title}”
        </Anchor>
      </Text>
    );
  });
}
