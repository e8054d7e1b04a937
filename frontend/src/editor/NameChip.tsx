import type { ComponentProps } from "react";
import classes from "./NameChip.module.css";

/** A name that templates can read. */
export function NameChip({ children }: { children: string }) {
  return <code className={classes.chip}>{children}</code>;
}

export function NameChipButton(props: ComponentProps<"button">) {
  return <button {...props} type="button" className={`${classes.chip} mantine-focus-auto`} />;
}
