import { useEffect, useEffectEvent, useState } from "react";
import type { LoopCounts } from "../../api/types";
import { formatDuration, formatRate } from "../../ui/format";
import { finishedCount } from "../progress";
import { addSample, rateOf, type Sample } from "./rate";
import { Stat } from "./Stat";

/** Measured while it is on screen, since the time since the start also holds any pauses. */
export function Pace({ counts }: { counts: LoopCounts }) {
  const finished = finishedCount(counts);
  const [samples, setSamples] = useState<Sample[]>([]);
  const sample = useEffectEvent(() =>
    setSamples(addSample(samples, { seconds: performance.now() / 1000, finished })),
  );
  useEffect(() => {
    sample();
    const timer = setInterval(() => sample(), 1000);
    return () => clearInterval(timer);
  }, []);
  const rate = rateOf(samples);
  return (
    <>
      <Stat label="rate" value={rate ? formatRate(rate) : "…"} />
      <Stat label="left" value={rate ? formatDuration(Math.ceil((counts.total - finished) / rate)) : "…"} />
    </>
  );
}
