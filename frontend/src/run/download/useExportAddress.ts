import type { ItemQuery } from "../../api/runs";
import type { Run } from "../../api/types";
import { useColumnChoices } from "../../execution/columnChoices";
import type { FORMATS } from "../../values/formats";

type ExportFormat = (typeof FORMATS)[number]["format"];

/** Gives the address of a loop's rows, with the columns that the table has, or else with all. */
export function useExportAddress(run: Run, loop: string, allColumns = false) {
  const { inDownload } = useColumnChoices(run, loop);
  return (query: ItemQuery, format: ExportFormat): string => {
    const entries = Object.entries({ ...query, format, ...inDownload(format, allColumns) });
    const given = entries.filter((entry): entry is [string, string] => !!entry[1]);
    return `/api/runs/${run.id}/export/?${new URLSearchParams(given)}`;
  };
}
