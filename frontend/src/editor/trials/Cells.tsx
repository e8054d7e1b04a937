import { ActionIcon, Loader } from "@mantine/core";
import { BookOpen, Check, CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import { Children, type ComponentProps } from "react";
import type { Answer, Side, TrialRow, TrialTable } from "../../api/trialTable";
import { CorrectedCell } from "../../corrections/marks";
import type { Target } from "../../corrections/requests";
import { save } from "../../corrections/saving";
import { STATUSES } from "../../ui/StatusBadge";
import classes from "./Rows.module.css";

/** The cell in that column of the answers: a field of the trial's result, or one variant's. */
export function targetOf(table: TrialTable, { path, answers }: TrialRow, column: number): Target | undefined {
  const [side, place] = table.step ? [column, 0] : [0, column];
  const [run, answer, output] = [table.sides[side]?.run, answers[side], table.outputs[place]];
  if (!run || !answer?.cells || !output?.correctable || !output.node) return undefined;
  const { key, node, field, name } = output;
  const correction = answer.corrections.find((each) => each.column === key) ?? null;
  return { run: run.id, loop: table.loop, path, node, field, label: name, correction };
}

const BREAK = <wbr />;

/** A label such as `pending_cash_withdrawal` may wrap after each of its underscores. */
export function CellText({ children = "", isNoted }: { children: string | undefined; isNoted?: boolean }) {
  return (
    <span className={classes.text} title={children} data-noted={isNoted || undefined}>
      {Children.toArray(children.split(/(?<=_)/).flatMap((part) => [part, BREAK]))}
    </span>
  );
}

const VERDICTS = {
  right: { Icon: CircleCheck, label: "Right" },
  wrong: { Icon: CircleX, label: "Wrong" },
  example: { Icon: BookOpen, label: "An example of the step, so it is not scored" },
};

function Verdict({ answer: { verdict, error } }: { answer: Answer }) {
  const look = verdict in VERDICTS ? VERDICTS[verdict as keyof typeof VERDICTS] : undefined;
  return (
    <>
      {look && (
        <span
          className={classes.verdict}
          data-verdict={verdict}
          role="img"
          aria-label={look.label}
          title={look.label}
        >
          <look.Icon size={15} />
        </span>
      )}
      {error && (
        <span className={classes.verdict} data-verdict="error" role="img" aria-label={error} title={error}>
          <TriangleAlert size={14} />
        </span>
      )}
    </>
  );
}

/** In place of an answer: why there is none. */
function Missing({ answer, side }: { answer: Answer | null | undefined; side: Side | undefined }) {
  if (!answer) return null;
  const { error } = answer;
  const status = answer.status === "queued" && side?.run?.status === "paused" ? "not_run" : answer.status;
  if (status === "running") return <Loader size={12} role="img" aria-label="Running" />;
  return (
    <span className={classes.text} data-tone={error ? "error" : "muted"} title={error ?? undefined}>
      {error ?? STATUSES[status === "succeeded" ? "skipped" : status].label}
    </span>
  );
}

const CHANGES = { now_right: "Now right", now_wrong: "Now wrong", changed: "Changed" };

/** It bears the mark of a correction where the answers beside it are the variants' own. */
export function ExpectedCell({ table, row }: { table: TrialTable; row: TrialRow }) {
  const text = <CellText>{row.expected}</CellText>;
  const marked = table.step ? row.answers.map((_, side) => targetOf(table, row, side)) : [];
  const target = marked.find((each) => each?.correction);
  return target ? <CorrectedCell target={target}>{text}</CorrectedCell> : text;
}

interface Props {
  table: TrialTable;
  row: TrialRow;
  cellAt: (column: number) => ComponentProps<"td">;
  /** None for a viewer. */
  onEdit?: (target: Target) => void;
}

export function ResultCells({ table, row, cellAt, onEdit }: Props) {
  const [answer] = row.answers;
  const { outputs } = table;
  if (!answer?.cells)
    return outputs.map(({ key }, at) => (
      <td key={key} {...cellAt(at)}>
        {at === 0 && <Missing answer={answer} side={table.sides[0]} />}
      </td>
    ));
  const { cells, change, before, own, stale } = answer;
  return outputs.map(({ key, node }, at) => {
    const target = targetOf(table, row, at);
    // The verdict is of the model's answer, so that stays in sight beside a correction.
    const replaced = at === 0 && own !== cells[0];
    const note = at === 0 && (replaced || change);
    return (
      <td key={key} {...cellAt(at)} onDoubleClick={() => target && onEdit?.(target)}>
        {at === 0 && <Verdict answer={answer} />}
        <CorrectedCell target={target} stale={node !== null && stale.includes(node)} onEdit={onEdit}>
          <CellText isNoted={Boolean(note)}>{cells[at]}</CellText>
          {note && (
            <span className={classes.note} title={replaced ? own : (before ?? undefined)}>
              {change && !replaced && <b data-change={change}>{CHANGES[change]}, </b>}
              {replaced ? `The step said ${own || "nothing"}` : `was ${before || "empty"}`}
            </span>
          )}
        </CorrectedCell>
      </td>
    );
  });
}

export function VariantCells({ table, row, cellAt, onEdit }: Props) {
  return table.sides.map(({ variant }, at) => {
    const [answer, target] = [row.answers[at], targetOf(table, row, at)];
    return (
      <td
        key={variant?.letter}
        {...cellAt(at)}
        className={classes.answer}
        data-change={answer?.change ?? undefined}
        onDoubleClick={() => target && onEdit?.(target)}
      >
        {answer?.cells ? (
          <>
            <Verdict answer={answer} />
            <CellText>{answer.own}</CellText>
          </>
        ) : (
          <Missing answer={answer} side={table.sides[at]} />
        )}
        {target && onEdit && answer?.verdict !== "right" && (
          <ActionIcon
            className={classes.confirm}
            variant="default"
            size={24}
            tabIndex={-1}
            aria-label="This answer is right"
            title="This answer is right (Space)"
            onClick={() => save(target, { kind: "confirm own" })}
            onDoubleClick={(event) => event.stopPropagation()}
          >
            <Check size={13} />
          </ActionIcon>
        )}
      </td>
    );
  });
}
