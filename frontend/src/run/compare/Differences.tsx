import { Text } from "@mantine/core";
import type { Schemas } from "../../api/types";
import { changedPart } from "./changedPart";
import classes from "./compare.module.css";

type Difference = Schemas["Difference"];

const AROUND = 80;

export function differenceTitle({ title, setting, change }: Difference): string {
  return setting === null ? `${title} (${change})` : `${title} › ${setting}`;
}

function Change({ before, after }: Difference) {
  const { opening, removed, added, ending } = changedPart(before, after);
  return (
    <p className={classes.change}>
      {opening.length > AROUND ? `…${opening.slice(-AROUND)}` : opening}
      {removed && <del>{removed}</del>}
      {added && <ins>{added}</ins>}
      {ending.length > AROUND ? `${ending.slice(0, AROUND)}…` : ending}
    </p>
  );
}

export function Differences({ differences }: { differences: Difference[] }) {
  if (differences.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        Both ran the same steps with the same settings and inputs.
      </Text>
    );
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <ul className={classes.differences} aria-label="Changed settings" tabIndex={0}>
      {differences.map((difference) => (
        <li key={`${difference.node} ${differenceTitle(difference)}`}>
          <Text size="sm" fw={500}>
            {differenceTitle(difference)}
          </Text>
          {difference.setting !== null && <Change {...difference} />}
        </li>
      ))}
    </ul>
  );
}
