import { SegmentedControl } from "@mantine/core";
import { type TabProps, tabsOf } from "./tabs";
import { useView } from "./useView";

export function TabSwitch(props: TabProps) {
  const [view, setView] = useView();
  const { tabs, usual, tab } = tabsOf(props, view.tab);
  if (tabs.length < 2) return null;
  return (
    <SegmentedControl
      aria-label="Show"
      withItemsBorders={false}
      maw="100%"
      style={{ overflowX: "auto" }}
      data={tabs.map(({ value, label }) => ({ value, label }))}
      value={tab.value}
      onChange={(chosen) => setView({ ...view, tab: chosen === usual.value ? undefined : chosen })}
    />
  );
}
