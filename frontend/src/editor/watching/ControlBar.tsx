import { Panel } from "@xyflow/react";
import type { ReactNode } from "react";
import classes from "./control.module.css";

export function ControlBar({ children }: { children: ReactNode }) {
  return (
    <Panel position="top-left" className={classes.panel}>
      <section aria-label="Run on the canvas" className={`${classes.bar} nokey`}>
        {children}
      </section>
    </Panel>
  );
}
