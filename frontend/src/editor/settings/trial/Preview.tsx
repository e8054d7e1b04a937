import { Loader, Text, UnstyledButton } from "@mantine/core";
import { useThrottledValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { Fragment } from "react";
import { getPreview, type StepPreview } from "../../../api/trials";
import type { Name } from "../../../api/types";
import { STATUSES } from "../../../ui/StatusBadge";
import type { Field } from "../../document/fields";
import type { FlowNode } from "../../document/model";
import { NameChip } from "../../NameChip";
import { describeValue, dragging, shortName } from "../expressions/names";
import { useScopeRequest } from "../useScope";
import classes from "./trial.module.css";

const TYPING_PACE_MS = 250;
const PENDING_PACE_MS = 700;

/** The step as filled in for the chosen item, and its result. It follows the step's own settings as they are typed. */
export function usePreview(node: FlowNode) {
  const { flowId, key, ask } = useScopeRequest(node.id);
  const settings = useThrottledValue(JSON.stringify([node.config, node.guardrail]), TYPING_PACE_MS);
  return useQuery({
    queryKey: ["preview", ...key, settings],
    queryFn: ({ signal }) => getPreview(flowId, ask(), signal),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data?.size?.is_pending && PENDING_PACE_MS,
    gcTime: 0,
  });
}

const MOST_SHOWN = 200;

/** What the step can read, with the values that it has for the chosen item. */
export function Inputs({ names }: { names: Name[] }) {
  const isParent = ({ type, expression }: Name) =>
    type === "object" &&
    names.some((other) => [".", "["].some((mark) => other.expression.startsWith(expression + mark)));
  const shown = names.filter((name) => name.origin !== "secret" && !isParent(name));
  return (
    <dl className={classes.inputs}>
      {shown.slice(0, MOST_SHOWN).map((name) => (
        <Fragment key={name.expression}>
          <dt {...dragging(name)} title={`Drag ${name.expression} into a setting`}>
            <NameChip>{shortName(name)}</NameChip>
          </dt>
          <dd data-unknown={name.sample === null || undefined}>{describeValue(name)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

type Setting = StepPreview["settings"][number];

function Part({ kind, text, note }: Setting["parts"][number]) {
  if (kind === "written") return text;
  return (
    <span className={classes.part} data-kind={kind}>
      {kind === "error" && <CircleAlert size={12} className={classes.icon} role="img" aria-label="Error" />}
      {kind === "unknown" ? `${text}: ${note}` : text || <i>empty</i>}
    </span>
  );
}

/** The settings that hold expressions, as the chosen item fills them in. */
export function Filled({ settings, fields }: { settings: Setting[]; fields: Field[] }) {
  const fieldOf = ({ name }: Setting) => fields.find((field) => field.name === name);
  const needsTitle = (setting: Setting) =>
    settings.length > 1 || setting.key || fieldOf(setting)?.widget !== "text";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className={`${classes.filled} mantine-focus-auto`} aria-label="Preview" tabIndex={0}>
      {settings.map((setting) => (
        <div key={`${setting.name}/${setting.key}`}>
          {needsTitle(setting) && (
            <Text size="xs" fw={600}>
              {[fieldOf(setting)?.title, setting.key].filter(Boolean).join(" · ")}
            </Text>
          )}
          {setting.parts.map((part, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a part is nothing but its place in the text
            <Part key={index} {...part} />
          ))}
        </div>
      ))}
    </section>
  );
}

type Props = { tried: StepPreview["tried"]; chosen?: number; onChoose: (index: number) => void };

/** The first items' results at a glance, one line each. */
export function ItemPreviews({ tried, chosen, onChoose }: Props) {
  return (
    <ul className={classes.itemPreviews} aria-label="Items tried">
      {tried.map(({ index, state, text }) => {
        const { Icon, label, color } = STATUSES[state === "coming" ? "running" : state];
        return (
          <li key={index}>
            <UnstyledButton aria-current={index === chosen} onClick={() => onChoose(index)}>
              {state === "coming" ? (
                <Loader size={13} role="img" aria-label={label} />
              ) : (
                <Icon
                  size={13}
                  role="img"
                  aria-label={label}
                  color={`var(--mantine-color-${color}-light-color)`}
                />
              )}
              <b>{index + 1}</b>
              <span>{text || (state === "succeeded" ? "" : label)}</span>
            </UnstyledButton>
          </li>
        );
      })}
    </ul>
  );
}
