import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import type { Ask } from "../api/types";
import { stepPath } from "../run/view";
import { describeOrigin } from "./describing";

/** Where a question comes from, as a link for those who may see runs. */
export function Origin({ ask }: { ask: Ask }) {
  if (!ask.can_open_run) return describeOrigin(ask);
  return (
    <Anchor component={Link} to={stepPath(ask)} inherit underline="always">
      {describeOrigin(ask)}
    </Anchor>
  );
}
