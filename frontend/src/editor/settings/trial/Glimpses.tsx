import { Loader, UnstyledButton } from "@mantine/core";
import type { StepPreview } from "../../../api/trials";
import { STATUSES } from "../../../ui/StatusBadge";
import classes from "./trial.module.css";

type Props = { tried: StepPreview["tried"]; chosen?: number; onChoose: (index: number) => void };

/** The first items' results at a glance, one line each. */
export function Glimpses({ tried, chosen, onChoose }: Props) {
  return (
    <ul className={classes.glimpses} aria-label="Items tried">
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
