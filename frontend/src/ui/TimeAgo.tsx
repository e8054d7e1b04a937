import { useInterval } from "@mantine/hooks";
import { useState } from "react";
import { formatAgo } from "./format";

export function TimeAgo({ time }: { time: string }) {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 20_000, { autoInvoke: true });
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {formatAgo(time, now)}
    </time>
  );
}
