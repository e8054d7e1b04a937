import type { Sheet } from "../../api/values";
import { type ChoosingRun, useColumnChoices } from "../../execution/columnChoices";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Loading } from "../../ui/Loading";
import { type Column, columnsOf } from "../../values/columns";
import { Pages, type TableProps, usePages } from "../../values/Table";
import { arranged } from "./arrangement";
import { ColumnsMenu } from "./ColumnsMenu";

const MOST_LISTED = 200;

type Props = TableProps & { run: ChoosingRun };
type ChosenProps = Props & { pages: ReturnType<typeof usePages>; sheet: Sheet };

/** With the key that it has in a loop's table. Downloads follow the same rule, in `keys.py`. */
function keyed(column: Column, { prefix, outputs, intermediate }: Sheet) {
  const [first = "", ...inside] = column.path;
  const step = Object.hasOwn(outputs, first) ? outputs[first] : undefined;
  const [start, rest] = step ? [step, inside] : [prefix, column.path];
  const [key = start, ...holders] = rest.map((_, at) =>
    [start, ...rest.slice(0, rest.length - at)].join("."),
  );
  return {
    ...column,
    key,
    holders,
    intermediate: [key, ...holders].some((each) => intermediate.includes(each)),
  };
}

function Chosen({ run, sheet, ...props }: ChosenProps) {
  const { choices, failure, inDownload } = useColumnChoices(run, sheet.step);
  if (failure) return <ErrorNotice error={failure.error} onRetry={failure.refetch} />;
  if (!choices) return <Loading />;
  const found = columnsOf(props.pages.page?.value as unknown[]).map((column) => keyed(column, sheet));
  const all = arranged(found, choices);
  // A field with a dot in its name can have the key of a field inside another.
  const listed = [...new Map(all.map((column) => [column.key, column])).values()];
  const menu = (
    <ColumnsMenu
      run={run}
      step={sheet.step}
      columns={listed.slice(0, MOST_LISTED)}
      extras={sheet.endings ? ["status", "error"] : []}
      isWide={listed.length > MOST_LISTED}
      look={{ size: props.isMain ? "xs" : "compact-xs" }}
    />
  );
  return (
    <Pages {...props} arrangement={{ columns: all.filter(({ isShown }) => isShown), menu, inDownload }} />
  );
}

/** A list of the Output tab. It has the Columns menu if a step outside the loops gave it. */
export default function ListTable({ run, ...props }: Props) {
  const pages = usePages(props, props.place !== undefined);
  const sheet = pages.page?.sheet;
  return sheet ? (
    <Chosen {...props} run={run} pages={pages} sheet={sheet} />
  ) : (
    <Pages {...props} pages={pages} />
  );
}
