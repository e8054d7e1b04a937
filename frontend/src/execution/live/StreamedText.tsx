import { useLayoutEffect, useRef } from "react";
import type { StepInFlight } from "./messages";
import classes from "./StreamedText.module.css";

/** How near its end the box must be scrolled to go on following the text. */
const NEAR_END = 24;

/** What a step of a running item has to show: a model's text as it comes, or the output in brief. */
export function StreamedText({ step }: { step: StepInFlight }) {
  const box = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const text = step.text || step.value;
  useLayoutEffect(() => {
    if (text && follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  if (!text) return null;
  const isComing = step.status === "running";
  return (
    <div
      ref={box}
      role="log"
      aria-label={isComing ? "The answer so far" : "Output"}
      aria-busy={isComing}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className={classes.text}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < NEAR_END;
      }}
    >
      {text}
    </div>
  );
}
