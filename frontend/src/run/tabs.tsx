import { SegmentedControl } from "@mantine/core";
import { type ComponentType, lazy } from "react";
import { LoopItems } from "./LoopItems";
import { ChildRuns } from "./list/ChildRuns";
import { RunOutput } from "./RunOutput";
import { type TabProps, useView } from "./useView";

export interface Tab {
  /** Its name in the URL. */
  value: string;
  label: string;
  /** Fills the page below the summary. It may be lazy. */
  Panel: ComponentType<TabProps>;
  offered?: (props: TabProps) => boolean;
  /** The view's item opens in the drawer beside it. */
  hasDrawer?: boolean;
}

const TABLE: Tab = {
  value: "table",
  label: "Table",
  Panel: LoopItems,
  offered: ({ loop }) => loop !== undefined,
  hasDrawer: true,
};

const OUTPUT: Tab = { value: "output", label: "Output", Panel: RunOutput };

const TABS: Tab[] = [
  TABLE,
  { value: "canvas", label: "Canvas", Panel: lazy(() => import("./canvas/RunCanvas")), hasDrawer: true },
  {
    value: "insight",
    label: "Insight",
    Panel: lazy(() => import("./insight/InsightTab")),
    offered: TABLE.offered,
  },
  {
    value: "compare",
    label: "Compare",
    Panel: lazy(() => import("./compare/CompareTab")),
    offered: TABLE.offered,
  },
  OUTPUT,
  {
    value: "children",
    label: "Child runs",
    Panel: ChildRuns,
    offered: ({ run }) => run.outline.some(({ kind }) => kind === "subflow"),
  },
];

/** The tabs that this run has, the one to show, and the one shown when the URL names none. */
export function tabsOf(props: TabProps, wanted: string | undefined) {
  const tabs = TABS.filter(({ offered }) => offered?.(props) ?? true);
  const usual = tabs.includes(TABLE) ? TABLE : OUTPUT;
  return { tabs, usual, tab: tabs.find(({ value }) => value === wanted) ?? usual };
}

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
