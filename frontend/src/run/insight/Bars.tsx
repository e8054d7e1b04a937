import { Button, VisuallyHidden } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { type Condition, type View, viewSearch } from "../../execution/view";
import { formatShare } from "../../scoring/words";
import { formatCount } from "../../ui/format";
import classes from "./insight.module.css";

/** The table of the succeeded items that meet these conditions. It keeps the choices made here, for the way back. */
export function rowsLink(
  { loop, parent, column, expected }: View,
  filter: Pick<View, "where" | "search">,
): string {
  return viewSearch({ loop, parent, column, expected, state: "succeeded", ...filter });
}

const SEARCHED = 100;

/** A text that was cut cannot be matched whole, so its beginning is searched for. */
export function matching(
  where: Record<string, Condition>,
  cutText: string | false,
): Pick<View, "where" | "search"> {
  return cutText === false ? { where } : { search: [...cutText].slice(0, SEARCHED).join("") };
}

export interface Bar {
  /** Shown on pointing, since the label may be cut. */
  name: string;
  label: ReactNode;
  count: number;
  /** The table of its items. */
  to: string;
}

interface Props {
  label: string;
  /** Longest first. */
  bars: Bar[];
  total: number;
  first: number;
  tone?: "wrong";
}

export function Bars({ label, bars, total, first, tone }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const most = bars[0]?.count ?? 1;
  return (
    <div>
      <ol className={classes.bars} aria-label={label} data-tone={tone}>
        {bars.slice(0, showsAll ? undefined : first).map(({ name, label, count, to }, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two long texts may be cut to the same
          <li key={place}>
            <Link to={to} title={name}>
              <span className={classes.label}>{label}</span>
              <span className={classes.bar} style={{ width: `${(100 * count) / most}%` }} />
              <span>
                {formatCount(count)}
                <VisuallyHidden> {count === 1 ? "item" : "items"}</VisuallyHidden>
              </span>
              <span className={classes.share}>{formatShare(count, total)}</span>
            </Link>
          </li>
        ))}
      </ol>
      {bars.length > first && (
        <Button
          variant="subtle"
          size="compact-xs"
          mt={6}
          ml={-8}
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? "Show fewer" : `Show ${bars.length - first} more`}
        </Button>
      )}
    </div>
  );
}

/** A value as a label. An empty one is named, and set apart from a text that says the same. */
export function Cell({ text }: { text: string }) {
  return text.trim() ? <span>{text}</span> : <i>{nameOf(text)}</i>;
}

export function nameOf(text: string): string {
  return text.trim() ? text : "empty";
}
