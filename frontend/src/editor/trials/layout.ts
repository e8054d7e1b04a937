import { useState } from "react";
import { readStored, writeStored } from "../../api/browserStorage";

export type View = "trial" | "variants";
export type Layout = { isOpen: boolean; view: View; height: number };

export const LEAST_HEIGHT = 190;
/** The variants' headings take the room of three rows. */
export const VARIANTS_HEIGHT = 420;
const AT_FIRST: Layout = { isOpen: false, view: "trial", height: 330 };

/** How this browser last had the flow's trial table. */
export function useLayout(flowId: string) {
  const key = `loopstudio.trial-table.${flowId}`;
  const [layout, setLayout] = useState(() => ({ ...AT_FIRST, ...readStored<Layout>(key) }));
  function change(changes: Partial<Layout>): void {
    setLayout((before) => {
      const after = { ...before, ...changes };
      writeStored(key, after);
      return after;
    });
  }
  return [layout, change] as const;
}
