import { Button, NativeSelect, Text } from "@mantine/core";
import { Check as Tick, TriangleAlert } from "lucide-react";
import { useRef } from "react";
import { samplesOf } from "../files/FilePreview";
import { type Given, type Matches, matchesIn } from "./entries";
import classes from "./forms.module.css";
import { Notice } from "./Notices";
import type { Check, FormFile } from "./requests";
import { joined, quoted } from "./wording";

type Needed = Check["lists"][number]["columns"][number];

const SHOWN_SAMPLES = 3;
const NONE = "";

type MatchProps = { needed: Needed; file: FormFile; chosen?: string; onChoose: (column: string) => void };

function Match({ needed: { name, required, suggestion }, file, chosen, onChoose }: MatchProps) {
  const select = useRef<HTMLSelectElement>(null);
  const offered = chosen === undefined ? suggestion : null;
  const shown = chosen ?? offered;
  const samples = shown === null ? [] : samplesOf(file, shown, SHOWN_SAMPLES);
  return (
    <div className={classes.match}>
      <NativeSelect
        ref={select}
        label={`Your column for “${name}”${required ? "" : " (optional)"}`}
        data={[
          { value: NONE, label: required ? "Choose a column…" : "None" },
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
              {samples.length ? `It holds: ${samples.join(" · ")}` : "Its first rows are empty."}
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

/** Which columns were found under a heading that differs from the name that the form asks for. */
export function FoundColumns({ columns, checked }: Pick<Props, "columns" | "checked">) {
  const found = columns.filter(
    ({ name, column }) => column !== null && column !== name && !Object.hasOwn(checked, name),
  );
  if (!found.length) return null;
  return (
    <Text size="sm" c="dimmed">
      Using {joined(found.map(({ name, column }) => `“${column}” for “${name}”`))}.
    </Text>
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

/** The columns that the file lacks, each with a choice among those that it has. A suggestion counts once it is confirmed. */
export function ColumnMatches({ given, columns, checked, problem, onChange }: Props) {
  const { read: file } = given;
  const matches = matchesIn(given);
  const absent = columns.filter(({ name, column }) => column === null || Object.hasOwn(checked, name));
  if (!file?.columns.length || !absent.length) return problem && <Notice color="red">{problem}</Notice>;
  const missing = absent
    .filter(({ name, required }) => required && !matches.has(name))
    .map(({ name }) => name);
  const choose = (name: string, column: string) => {
    const next = new Map(matches);
    if (column === NONE) next.delete(name);
    else next.set(name, column);
    onChange(next);
  };
  const Icon = missing.length ? TriangleAlert : Tick;
  return (
    <section className={classes.matches} aria-label="Columns" data-missing={missing.length > 0 || undefined}>
      <p role="status">
        <Icon size={16} />
        {missing.length
          ? `Your file has no ${missing.length > 1 ? "columns" : "column"} called ${quoted(missing)}.`
          : "Every needed column is there."}
      </p>
      {absent.map((needed) => (
        <Match
          key={needed.name}
          needed={needed}
          file={file}
          chosen={matches.get(needed.name)}
          onChoose={(column) => choose(needed.name, column)}
        />
      ))}
      {problem && columns.every(({ required, column }) => !required || column !== null) && (
        <Notice color="red">{problem}</Notice>
      )}
    </section>
  );
}
