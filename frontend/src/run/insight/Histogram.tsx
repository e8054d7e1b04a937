import { Text, VisuallyHidden } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../../api/types";
import { formatCompact, formatPlural } from "../../ui/format";
import { describeBin, formatNumber } from "./figures";
import classes from "./Histogram.module.css";

const MOST_TICKS = 7;

interface Props {
  histogram: Schemas["Histogram"];
  linkTo: (bin: Schemas["Bin"]) => string;
}

export function Histogram({ histogram: { bins, whole, lowest, highest, mean }, linkTo }: Props) {
  const most = Math.max(...bins.map(({ count }) => count));
  const tickEvery = Math.ceil(bins.length / MOST_TICKS);
  const hasRoom = bins.length <= 2 * MOST_TICKS || most < 1000;
  const isByValue = whole && bins.every(({ low, high }) => high - low === 1);
  return (
    <div>
      <ol className={classes.histogram} aria-label="Histogram" data-by-value={isByValue || undefined}>
        {bins.map((bin, place) => {
          const name = `${describeBin(bin, whole)}: ${formatPlural(bin.count, "item")}`;
          return (
            <li key={bin.low} aria-hidden={bin.count === 0}>
              {bin.count > 0 && (
                <Link to={linkTo(bin)} title={name}>
                  <VisuallyHidden>{name}</VisuallyHidden>
                  {(hasRoom || bin.count === most) && <small aria-hidden>{formatCompact(bin.count)}</small>}
                  <span className={classes.bar} style={{ height: `${(85 * bin.count) / most}%` }} />
                </Link>
              )}
              {place % tickEvery === 0 && (
                <small className={classes.tick} aria-hidden>
                  {formatNumber(bin.low)}
                </small>
              )}
            </li>
          );
        })}
      </ol>
      <Text size="sm" c="dimmed">
        Lowest {formatNumber(lowest)} · mean {formatNumber(mean, { roughly: true })} · highest{" "}
        {formatNumber(highest)}
      </Text>
    </div>
  );
}
