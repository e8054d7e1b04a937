import { CloseButton, Text, UnstyledButton } from "@mantine/core";
import type { TableQuery, TrialTable } from "../../api/trialTable";
import { TryRows } from "../../execution/starting/TryRows";
import { AddExamples } from "../../scoring/AddExamples";
import { useChooseScoring } from "../../scoring/useScoring";
import { formatCount } from "../../ui/format";
import { Picker } from "../../ui/Picker";
import { findNode } from "../document/model";
import { setSettings } from "../document/settings";
import { useLaunch } from "../running/launch";
import { useEditor } from "../state/editor";
import { writtenDraft } from "../state/store";
import classes from "./TrialPanel.module.css";
import { type Filter, filterTitles } from "./wording";

interface Props {
  table: TrialTable;
  only: Filter | undefined;
  onFilter: (only: Filter | undefined) => void;
  onChoose: (choice: Pick<TableQuery, "loop" | "node">) => void;
  ticked: ReadonlySet<number>;
  onUntick: () => void;
}

const PICKER = { maw: 150, miw: 70 };

/** A filter that would list nothing is not offered. */
function Filters({ table, only, onFilter }: Props) {
  const { all = 0, now_right = 0, now_wrong = 0, changed = 0 } = table.counts;
  const titles = Object.entries(filterTitles(table)) as [Filter, string][];
  const isOffered = (name: Filter) =>
    name === only || (name === "changed" ? changed > Math.max(now_right, now_wrong) : table.counts[name]);
  return (
    <fieldset className={classes.filters} aria-label="Rows to show">
      <UnstyledButton aria-pressed={!only} onClick={() => onFilter(undefined)}>
        All <span>{formatCount(all)}</span>
      </UnstyledButton>
      {titles.map(
        ([name, title]) =>
          Boolean(isOffered(name)) && (
            <UnstyledButton key={name} aria-pressed={name === only} onClick={() => onFilter(name)}>
              {title} <span>{formatCount(table.counts[name] ?? 0)}</span>
            </UnstyledButton>
          ),
      )}
    </fieldset>
  );
}

function Pickers({ table, onChoose }: Props) {
  const { flowId, canEdit } = useEditor();
  const { run, loop, loops, loop_now, step, steps, columns, outputs, result, expected } = table;
  const choose = useChooseScoring(flowId, run.id, loop);
  const options = (some: typeof columns) => some.map(({ key, name }) => ({ value: key, label: name }));
  const titled = (some: typeof loops) => some.map(({ id, title }) => ({ value: id, label: title }));
  const results = columns.filter(({ node }) => (step ? node === outputs[0]?.node : node !== null));
  return (
    <>
      {step && steps.length > 1 && (
        <Picker
          {...PICKER}
          label="Step"
          data={titled(steps)}
          value={step}
          onChange={({ target }) => onChoose({ node: target.value })}
        />
      )}
      {!step && loops.length > 1 && (
        <Picker
          {...PICKER}
          label="Loop"
          data={titled(loops)}
          value={loop_now}
          onChange={({ target }) => onChoose({ loop: target.value })}
        />
      )}
      <Picker
        {...PICKER}
        label="Score"
        disabled={!canEdit}
        data={options(results)}
        value={result}
        onChange={({ target }) => choose({ result: target.value, expected })}
      />
      <Picker
        {...PICKER}
        label="against"
        disabled={!canEdit}
        data={[{ value: "", label: "No column" }, ...options(columns.filter(({ node }) => node === null))]}
        value={expected ?? ""}
        onChange={({ target }) => choose({ result, expected: target.value || null })}
      />
    </>
  );
}

function Ticked({ table: { run, loop, loop_now, steps }, ticked, onUntick }: Props) {
  const { store, kinds } = useEditor();
  const launch = useLaunch();
  const rows = { run, loop, indexes: [...ticked].sort((a, b) => a - b) };
  const isLinked = findNode(store.state.getState().flow, loop_now)?.config?.mode === "linked";
  return (
    <>
      <Text size="sm" c="dimmed">
        {formatCount(ticked.size)} ticked
      </Text>
      {steps.length > 0 && (
        <AddExamples
          {...rows}
          onDone={onUntick}
          draft={{
            document: () => writtenDraft(store.state.getState()).document,
            apply: (node, examples) => store.edit((flow) => setSettings(flow, kinds, node, { examples })),
          }}
        />
      )}
      {isLinked && <TryRows {...rows} onChosen={() => launch({ action: "try" })} />}
      <CloseButton size="sm" aria-label="Untick all" onClick={onUntick} />
    </>
  );
}

/** The filters, and beside them what is scored, or what can be done with the ticked rows. */
export function Toolbar(props: Props) {
  return (
    <div className={classes.toolbar}>
      <Filters {...props} />
      {props.ticked.size > 0 ? <Ticked {...props} /> : <Pickers {...props} />}
    </div>
  );
}
