import { Button, NativeSelect, Text } from "@mantine/core";
import { Check as Tick, TriangleAlert } from "lucide-react";
import { useRef, useState } from "react";
import { samplesOf } from "../files/FilePreview";
import { type Given, type Matches, matchesIn } from "./entries";
import classes from "./forms.module.css";
import { Notice } from "./Notices";
import type { Check, FormFile } from "./requests";
import { quoted } from "./wording";

type Needed = Check["lists"][number]["columns"][number];

const SHOWN_SAMPLES = 3;
const NONE = "";

function describeSamples(file: FormFile, column: string): string {
  const samples = samplesOf(file, column, SHOWN_SAMPLES);
  return samples.length ? `It holds: ${samples.join(" · ")}` : "Its first rows are empty.";
}

interface MatchProps {
  needed: Needed;
  file: FormFile;
  chosen?: string;
  /** The file has a column of this name, which is read unless another is chosen. */
  isFound: boolean;
  onChoose: (column: string) => void;
}

function Match({ needed: { name, required, suggestion }, file, chosen, isFound, onChoose }: MatchProps) {
  const select = useRef<HTMLSelectElement>(null);
  const offered = chosen === undefined ? suggestion : null;
  const shown = chosen ?? offered;
  return (
    <div className={classes.match}>
      <NativeSelect
        ref={select}
        // It takes the place of the button that was pressed.
        autoFocus={isFound}
        label={`Your column for “${name}”${required ? "" : " (optional)"}`}
        data={[
          ...(isFound ? [] : [{ value: NONE, label: required ? "Choose a column…" : "None" }]),
          ...file.columns.map((value) => ({ value, label: value })),
        ]}
        value={chosen ?? NONE}
        onChange={({ target }) => onChoose(target.value)}
      />
      {shown !== null && (
        <div className={classes.samples}>
          <div>
            {offered !== null && <Text size="sm">Is it “{offered}”?</Text>}
            <Text size="sm" c="dimmed" lineClamp={2}>
              {describeSamples(file, shown)}
            </Text>
          </div>
          {offered !== null && (
            <Button
              variant="default"
              aria-label={`Yes, use it: “${offered}” for “${name}”`}
              onClick={() => {
                onChoose(offered);
                select.current?.focus();
              }}
            >
              Yes, use it
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

type FoundProps = { name: string; column: string; file: FormFile; onChange: () => void };

/** A column that was found by its heading, with enough of its cells to tell whether it is the one that is meant. */
function Found({ name, column, file, onChange }: FoundProps) {
  return (
    <div className={classes.found}>
      <div>
        <Text size="sm" fw={500}>
          {column === name ? `“${name}”` : `“${column}” for “${name}”`}
        </Text>
        <Text size="sm" c="dimmed" lineClamp={1}>
          {describeSamples(file, column)}
        </Text>
      </div>
      <Button variant="default" size="xs" aria-label={`Change the column for “${name}”`} onClick={onChange}>
        Change
      </Button>
    </div>
  );
}

interface Props {
  given: Given;
  /** As the server found them in this file. */
  columns: Needed[];
  /** The choices that the server had then, which lag behind those in `given`. */
  checked: Record<string, string>;
  problem: string | undefined;
  onChange: (matches: Matches) => void;
}

/** The columns that the form needs, each with a choice among those that the file has. A suggestion counts once it is confirmed. */
export function ColumnMatches({ given, columns, checked, problem, onChange }: Props) {
  const { read: file } = given;
  const matches = matchesIn(given);
  const [changing, setChanging] = useState<{ key?: string; names: string[] }>({ names: [] });
  if (!file?.columns.length || !columns.length) return problem && <Notice color="red">{problem}</Notice>;
  const opened = changing.key === file.key ? changing.names : [];
  const absent = columns.filter(({ name, column }) => column === null || Object.hasOwn(checked, name));
  const missing = absent
    .filter(({ name, required }) => required && !matches.has(name))
    .map(({ name }) => name);
  const choose = (name: string, column: string) => {
    const next = new Map(matches);
    if (column === NONE) next.delete(name);
    else next.set(name, column);
    onChange(next);
  };
  const fault = columns.every(({ required, column }) => !required || column !== null) && problem;
  const Icon = missing.length ? TriangleAlert : Tick;
  function control(needed: Needed) {
    const { name, column } = needed;
    const isFound = opened.includes(name);
    if (!file) return null;
    if (column !== null && !isFound && !absent.includes(needed)) {
      const open = () => setChanging({ key: file.key, names: [...opened, name] });
      return <Found key={name} name={name} column={column} file={file} onChange={open} />;
    }
    return (
      <Match
        key={name}
        needed={needed}
        file={file}
        chosen={matches.get(name) ?? (isFound && column !== null ? column : undefined)}
        isFound={isFound}
        onChoose={(chosen) => choose(name, chosen)}
      />
    );
  }
  return (
    <section className={classes.matches} aria-label="Columns" data-missing={missing.length > 0 || undefined}>
      <p role="status" hidden={!!fault}>
        <Icon size={16} />
        {missing.length
          ? `Your file has no ${missing.length > 1 ? "columns" : "column"} called ${quoted(missing)}.`
          : "Every needed column is there."}
      </p>
      {fault && <Notice color="red">{fault}</Notice>}
      {columns.map(control)}
    </section>
  );
}
