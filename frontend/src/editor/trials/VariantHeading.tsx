import { ActionIcon, Badge, Button, Loader, Menu, Tooltip } from "@mantine/core";
import { Check, Ellipsis, ExternalLink, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { JsonObject } from "../../api/json";
import { removeVariant, type Side, type Variant } from "../../api/trialTable";
import { finishedCount } from "../../execution/progress";
import { describeCertainty, roughDuration, roughSpending } from "../../execution/starting/figures";
import { describeDifference } from "../../scoring/words";
import { notifyError } from "../../ui/ErrorNotice";
import { formatCount } from "../../ui/format";
import { OnDemand } from "../../ui/OnDemand";
import { findNode } from "../document/model";
import { setSettings } from "../document/settings";
import { useEditor } from "../state/editor";
import { Agreement } from "./Agreement";
import classes from "./Rows.module.css";
import { isGoing } from "./useTable";
import { VariantDialog } from "./VariantActions";
import { describeChanges, describeSameness, describeVariant, judgeDifference } from "./wording";

type Props = { step: string; loop: string; side: Side; variant: Variant };

function troubleOf({ run, variant }: Side): string | undefined {
  if (run?.status === "cancelled") return "It was stopped.";
  if (run?.all_failed) return "Every row failed.";
  return variant?.refusal ?? run?.error ?? run?.reason ?? undefined;
}

function Options({ step, side: { run }, variant }: Props) {
  const { flowId, canEdit } = useEditor();
  const [isEditing, setEditing] = useState(false);
  const { letter } = variant;
  const isOwn = letter !== "A";
  if (!run && !isOwn) return null;
  return (
    <>
      <Menu>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" size="sm" aria-label={`Options of variant ${letter}`}>
            <Ellipsis size={15} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {isOwn && (
            <Menu.Item leftSection={<Pencil size={14} />} onClick={() => setEditing(true)}>
              {canEdit ? "Edit" : "Show its settings"}
            </Menu.Item>
          )}
          {run && (
            <Menu.Item component={Link} to={`/runs/${run.id}`} leftSection={<ExternalLink size={14} />}>
              Open its trial
            </Menu.Item>
          )}
          {isOwn && canEdit && (
            <Menu.Item
              leftSection={<Trash2 size={14} />}
              onClick={() => removeVariant(flowId, { node: step, letter }).catch(notifyError)}
            >
              Remove
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      <OnDemand>
        {isEditing && <VariantDialog step={step} variant={variant} onClose={() => setEditing(false)} />}
      </OnDemand>
    </>
  );
}

function Use({ step, variant: { letter, to_use, in_use } }: Props) {
  const { store, saver, kinds, canEdit } = useEditor();
  if (in_use)
    return (
      <Badge flex="none" color="green" leftSection={<Check size={12} />} fz="xs" h={22}>
        In use
      </Badge>
    );
  if (!to_use || !canEdit) return null;
  const settings = Object.fromEntries(
    Object.entries(to_use as JsonObject).map(([name, value]) => [name, value ?? undefined]),
  );
  function use(): void {
    store.edit((flow) => (findNode(flow, step) ? setSettings(flow, kinds, step, settings) : flow));
    // The server says which one is in use.
    void saver.flush();
  }
  return (
    <Button
      flex="none"
      size="compact-xs"
      variant="light"
      aria-label={`Use this one: ${letter}`}
      onClick={use}
    >
      Use this one
    </Button>
  );
}

/** Names the lines of the headings, to the left of the first. */
export function Legend({ sides }: { sides: Side[] }) {
  const items = sides.map(({ variant }) => variant?.projection?.items).find(Boolean);
  return (
    <div className={classes.legend}>
      <span>{sides.some(({ score }) => score?.compared) && "Agreement"}</span>
      <span>{sides.some(({ difference }) => difference) && "Rows better and worse than A"}</span>
      <span>{items && `Cost and time for all ${formatCount(items)}`}</span>
    </div>
  );
}

function Difference({ side }: { side: Side }) {
  const { difference } = side;
  const judgement = judgeDifference(side);
  if (!difference || !judgement) return <span>{describeChanges(side)}</span>;
  return (
    <span title={describeDifference(difference)}>
      +{formatCount(difference.better)} −{formatCount(difference.worse)}{" "}
      <em data-real={!difference.may_be_chance || undefined}>{judgement}</em>
    </span>
  );
}

function Cost({ projection }: Pick<Variant, "projection">) {
  if (!projection) return <span />;
  const { items, seconds } = projection;
  const spending = roughSpending(projection);
  const about = [spending, roughDuration(seconds)].filter(Boolean).join(" and ");
  return (
    <span
      title={`All ${formatCount(items)}: about ${about}, up to this step. ${describeCertainty(projection)}`}
    >
      {spending && `${spending}, `}
      {roughDuration(seconds).replace(/(?<= )(s|min|h|d)[a-z]*$/, "$1")}
    </span>
  );
}

/** A variant's name and figures, above its answers. Each figure has its own line, which `Legend` names. */
export function VariantHeading(props: Props) {
  const { loop, side, variant } = props;
  const { run, score } = side;
  const [name, trouble, counts] = [describeVariant(variant), troubleOf(side), run?.loops[loop]];
  const { prompt, instructions } = variant.changes;
  // Where no row is better or worse, `Difference` says it.
  const sameness = judgeDifference(side) && describeSameness(side);
  const hasAnswers = Boolean(counts?.succeeded);
  return (
    <div className={classes.variant}>
      <div className={classes.name}>
        <span className={classes.letter}>{variant.letter}</span>
        <span title={[name, instructions, prompt].filter(Boolean).join("\n\n").slice(0, 1000)}>{name}</span>
        <Options {...props} />
      </div>
      {(hasAnswers || !trouble) && (
        <div className={classes.figures}>
          <span>{score ? <Agreement score={score} isBrief /> : "Not tried yet"}</span>
          <Difference side={side} />
          {!trouble && <Cost projection={variant.projection} />}
          {sameness && <span>{sameness}</span>}
        </div>
      )}
      {trouble && (
        <Tooltip label={trouble} multiline maw={360} events={{ hover: true, focus: true, touch: true }}>
          <button type="button" className={classes.trouble} data-brief={hasAnswers || undefined}>
            {trouble}
          </button>
        </Tooltip>
      )}
      <div className={classes.foot}>
        {isGoing(run) ? (
          <>
            <Loader size={11} aria-hidden />
            {counts ? `${formatCount(finishedCount(counts))} of ${formatCount(counts.total)}` : "Queued"}
          </>
        ) : (
          hasAnswers && <Use {...props} />
        )}
        {hasAnswers && Boolean(counts?.failed) && <span>{formatCount(counts?.failed ?? 0)} failed</span>}
      </div>
    </div>
  );
}
