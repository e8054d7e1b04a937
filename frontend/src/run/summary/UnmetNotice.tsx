import { Alert, Anchor } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Link } from "react-router";
import type { Run } from "../../api/types";
import { formatCount } from "../../ui/format";
import { begunLoops } from "../outline";
import { viewSearch } from "../view";

/** Without this, a loop that gave up would look like one that reached its goal. */
export function UnmetNotice({ run }: { run: Run }) {
  return begunLoops(run).map(({ id, title, parent }) => {
    const times = run.loops[id]?.until_unmet;
    if (!times) return null;
    return (
      <Alert key={id} color="yellow" p="xs" role="status" icon={<TriangleAlert size={16} />}>
        The loop “{title}” ran to its end{times > 1 && ` ${formatCount(times)} times`} without meeting its
        “Until” condition.{" "}
        {parent && (
          <Anchor
            component={Link}
            to={viewSearch({ loop: id, search: "until_unmet" })}
            inherit
            c="inherit"
            underline="always"
          >
            Show where
          </Anchor>
        )}
      </Alert>
    );
  });
}
