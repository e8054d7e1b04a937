import { Fragment } from "react";
import type { Name } from "../../../api/types";
import { NameChip } from "../../NameChip";
import { describeValue, shortName } from "../expressions/describing";
import { dragging } from "../expressions/dragging";
import classes from "./trial.module.css";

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
