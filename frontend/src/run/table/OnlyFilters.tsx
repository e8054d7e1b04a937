import { Button } from "@mantine/core";
import type { OutlineNode, Run } from "../../api/types";
import { usePassCorrections } from "../../corrections/following";
import { ONLY_FILTERS, type OnlyFilter, passOf } from "../../execution/view";
import { formatCount } from "../../ui/format";
import { useView } from "../useView";
import { withFilter } from "./filters";
import type { Scoring } from "./useCursor";

const WORDS: Record<OnlyFilter, [label: string, meaning: string]> = {
  disagrees: ["Disagrees", "The step's own answer is not the expected one"],
  corrected: ["Corrected", "Someone has corrected or confirmed an answer"],
  flagged: ["Flagged", "The row's input has changed since it was corrected"],
  stale: ["Stale", "A correction has outdated the cells of later steps"],
};

/** Each is offered only once it can find something. */
export function OnlyFilters({
  run,
  loop,
  scoring,
}: {
  run: Run;
  loop: OutlineNode;
  scoring: Scoring | undefined;
}) {
  const [view, setView] = useView();
  const found = usePassCorrections(run.id, passOf(loop.id, view.parent));
  const counts = { ...found, disagrees: undefined, corrected: found && found.corrected + found.confirmed };
  // Counting those that disagree would read every row.
  const isScored = scoring?.result && (scoring.expected || counts.corrected);
  const offered = ONLY_FILTERS.filter(
    (only) => only === view.only || (only === "disagrees" ? isScored : counts[only]),
  );
  if (!offered.length) return null;
  return (
    <Button.Group aria-label="Filter by answer">
      {offered.map((only) => {
        const [[label, meaning], count, isOn] = [WORDS[only], counts[only], only === view.only];
        return (
          <Button
            key={only}
            size="xs"
            h={32}
            fz="sm"
            px={10}
            variant={isOn ? "filled" : "default"}
            aria-pressed={isOn}
            title={meaning}
            onClick={() => setView(withFilter(view, { only: isOn ? undefined : only }))}
          >
            {label} {count !== undefined && formatCount(count)}
          </Button>
        );
      })}
    </Button.Group>
  );
}
