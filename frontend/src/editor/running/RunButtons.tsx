import { Button, Menu } from "@mantine/core";
import { ChevronDown, Gauge, ListRestart, Play, RotateCw, Rows3 } from "lucide-react";
import { lazy, useState } from "react";
import { OnDemand } from "../../ui/OnDemand";
import { isLoop } from "../document/model";
import { useEditorState } from "../state/editor";
import { Choice } from "./Choice";
import { useLaunch } from "./launch";
import { useRunning } from "./store";
import { TryButton } from "./TryButton";

const RunDialog = lazy(() => import("./RunDialog"));
const RowsDialog = lazy(() => import("./RowsDialog"));

function RunAll({ onRows }: { onRows: () => void }) {
  const launch = useLaunch();
  const starting = useRunning((running) => running.starting?.action);
  const lastFull = useRunning(({ trials }) => trials?.last_full?.number);
  const isBehind = useRunning((running) => running.isBehind);
  const button = { h: 32, px: "sm", leftSection: <Play size={15} />, loading: starting === "run" };
  return (
    <Menu width={300}>
      {lastFull === undefined ? (
        <Button.Group>
          <Button {...button} disabled={isBehind} onClick={() => launch({ action: "run" })}>
            Run all
          </Button>
          <Menu.Target>
            <Button h={32} px={6} ml={1} aria-label="More ways to run">
              <ChevronDown size={15} />
            </Button>
          </Menu.Target>
        </Button.Group>
      ) : (
        <Menu.Target>
          <Button {...button} rightSection={<ChevronDown size={15} />}>
            Run all
          </Button>
        </Menu.Target>
      )}
      <Menu.Dropdown>
        {lastFull !== undefined && (
          <>
            <Choice
              title="Only what failed or changed"
              icon={<RotateCw size={16} />}
              onClick={() => launch({ action: "run" })}
            >
              {`Reuses the results of run ${lastFull}, and of the flow's other runs and trials.`}
            </Choice>
            <Choice
              title="Start afresh"
              icon={<ListRestart size={16} />}
              onClick={() => launch({ action: "run", afresh: true })}
            >
              Reuses nothing, so every call is made and paid for again.
            </Choice>
            <Menu.Divider />
          </>
        )}
        <Choice
          title="Run with a cap…"
          icon={<Gauge size={16} />}
          onClick={() => launch({ action: "run", withCap: true })}
        >
          Shows the estimate first. The run pauses at the cost or the tokens that you set.
        </Choice>
        <Choice title="Run for each row…" icon={<Rows3 size={16} />} onClick={onRows}>
          The whole flow once per row of a sheet, with its columns as inputs.
        </Choice>
      </Menu.Dropdown>
    </Menu>
  );
}

export function RunButtons() {
  const hasLoop = useEditorState((state) => state.flow.nodes.some(isLoop));
  const pending = useRunning((running) => running.pending);
  const [asksForRows, setAsksForRows] = useState(false);
  return (
    <>
      {hasLoop && <TryButton />}
      <RunAll onRows={() => setAsksForRows(true)} />
      <OnDemand>
        {pending && <RunDialog {...pending} />}
        {asksForRows && <RowsDialog onClose={() => setAsksForRows(false)} />}
      </OnDemand>
    </>
  );
}
