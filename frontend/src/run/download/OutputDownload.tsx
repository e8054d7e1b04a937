import { type ButtonProps, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { OutlineNode, Run } from "../../api/types";
import type { Sheet } from "../../api/values";
import { useColumnChoices } from "../../execution/columnChoices";
import { hasEnded } from "../../execution/progress";
import { Downloads, ListWarning } from "../../values/Downloads";
import { valueQuery } from "../../values/queries";
import { DownloadMenu } from "./DownloadMenu";
import { useStaleWarning } from "./useStaleWarning";

function ListDownload({
  run,
  sheet,
  count,
  ...look
}: ButtonProps & { run: Run; sheet: Sheet; count: number }) {
  const { inDownload } = useColumnChoices(run, sheet.step);
  return (
    <ListWarning value={useStaleWarning(run)}>
      <Downloads
        {...look}
        place={{ run: run.id }}
        count={count}
        inDownload={inDownload}
        hasUnchanged={sheet.has_unchanged}
      >
        Download XLSX
      </Downloads>
    </ListWarning>
  );
}

/** The header's download on the Output tab: the list that is shown, or else the loop's items, under the loop's name. */
export function OutputDownload({ run, loop, ...look }: ButtonProps & { run: Run; loop: OutlineNode }) {
  const { data, isLoading } = useQuery({ ...valueQuery({ run: run.id }), enabled: hasEnded(run.status) });
  if (isLoading) return null;
  if (data?.sheet && data.count)
    return <ListDownload {...look} run={run} sheet={data.sheet} count={data.count} />;
  return (
    <DownloadMenu {...look} variant="default" run={run} loop={loop.id}>
      <Text span inherit truncate maw={200} title={`The table of the loop “${loop.title}”, as XLSX`}>
        Items of “{loop.title}”
      </Text>
    </DownloadMenu>
  );
}
