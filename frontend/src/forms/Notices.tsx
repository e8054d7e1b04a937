import { Alert, Anchor, Stack, Text } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { formatCost } from "../ui/format";
import { TimeAgo } from "../ui/TimeAgo";
import { type Check, type Estimate, runPath } from "./requests";
import { describeEstimate } from "./wording";

type Props = { color?: "yellow" | "red"; title?: string; children: ReactNode };

export function Notice({ color = "yellow", title, children }: Props) {
  const Icon = color === "red" ? CircleAlert : TriangleAlert;
  return (
    <Alert
      color={color}
      title={title}
      icon={<Icon size={16} />}
      p="sm"
      styles={{ body: { gap: 2, minWidth: 0 } }}
    >
      {children}
    </Alert>
  );
}

/** What a run would cost and send, and whether its cap would stop it. */
export function EstimateNotices({ estimate, cap }: { estimate: Estimate; cap: number | null }) {
  const { sends, cap_warning, calls, is_least } = estimate;
  const maySpend = calls > 0 || is_least;
  return (
    <Stack gap="sm">
      <Text c="dimmed">
        {describeEstimate(estimate)}
        {cap !== null && maySpend && !cap_warning && ` A run pauses if it reaches ${formatCost(cap)}.`}
      </Text>
      {cap_warning && <Notice title="It may stop before the end">{cap_warning}</Notice>}
      {sends.length > 0 && (
        <Notice title="Before you start">
          {sends.map((sentence) => (
            <div key={sentence}>{sentence}</div>
          ))}
        </Notice>
      )}
    </Stack>
  );
}

/** The person's run of the same entries, which has ended and has sent something. */
export function SentNotice({ form, run }: { form: string; run: NonNullable<Check["earlier"]> }) {
  return (
    <Notice title="You have sent this before">
      You ran the same entries <TimeAgo time={run.created_at} />, and what that sent may go out a second time.{" "}
      <Anchor component={Link} to={runPath(form, run.id)} inherit c="inherit" underline="always">
        Open that run
      </Anchor>
    </Notice>
  );
}
