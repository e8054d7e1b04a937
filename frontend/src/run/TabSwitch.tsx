import { SegmentedControl } from "@mantine/core";
import type { Run } from "../api/types";
import { begunLoops } from "./outline";
import { useView } from "./useView";
import { TABS } from "./view";

export function TabSwitch({ run }: { run: Run }) {
  const [view, setView] = useView();
  const tabs = [
    begunLoops(run).length > 0 && { value: "items", label: "Items" },
    { value: "output", label: "Output" },
    run.outline.some(({ kind }) => kind === "subflow") && { value: "children", label: "Child runs" },
  ].filter((tab) => tab !== false);
  if (tabs.length < 2) return null;
  return (
    <SegmentedControl
      aria-label="Show"
      data={tabs}
      value={view.tab ?? tabs[0]?.value}
      onChange={(chosen) => setView({ ...view, tab: TABS.find((tab) => tab === chosen) })}
    />
  );
}
