import { Loader, Menu, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FileArchive, FileDown } from "lucide-react";
import { useState } from "react";
import { getTablePage, type ItemQuery } from "../../api/runs";
import type { Run } from "../../api/types";
import { hasEnded, tellsNewRows } from "../../execution/progress";
import { itemQueryOf, passOf } from "../../execution/view";
import { formatCount, formatPlural } from "../../ui/format";
import { DownloadWarning } from "../../values/Downloads";
import { announce, FORMATS } from "../../values/formats";
import { WhichColumns } from "../../values/WhichColumns";
import { useView } from "../useView";
import { fileAddress, filesQuery, zipAddress } from "./downloads";
import { useExportAddress } from "./useExportAddress";

const SHOWN_FILES = 3;

type RowsProps = { run: Run; query: ItemQuery; title: string; allColumns: boolean };

function Rows({ run, query, title, allColumns }: RowsProps) {
  const exportAddress = useExportAddress(run, query.loop, allColumns);
  const { data: count } = useQuery({
    queryKey: ["export count", run.id, query],
    queryFn: async () => (await getTablePage(run.id, { ...query, offset: 0, limit: 1 })).count,
    gcTime: 0,
  });
  return (
    <fieldset aria-label={title} style={{ display: "contents" }}>
      <Menu.Label>
        {title} {count !== undefined && `(${formatCount(count)})`}
      </Menu.Label>
      {FORMATS.map(({ format, label, Icon }) => (
        <Menu.Item
          key={format}
          component="a"
          download
          href={exportAddress(query, format)}
          onClick={() => announce(count)}
          leftSection={<Icon size={15} />}
        >
          {label} {format === "jsonl" && "(all columns)"}
        </Menu.Item>
      ))}
    </fieldset>
  );
}

function Files({ run }: { run: Run }) {
  const { data, isPending } = useQuery(filesQuery(run, 0, SHOWN_FILES));
  if (isPending) return <Loader size={12} m={6} aria-label="Looking for saved files" />;
  if (!data?.count) return null;
  return (
    <>
      <Menu.Label>Files that the run saved</Menu.Label>
      {data.count <= SHOWN_FILES &&
        data.results.map(({ name }) => (
          <Menu.Item
            key={name}
            component="a"
            download
            href={fileAddress(run, name)}
            leftSection={<FileDown size={15} />}
          >
            <Text inherit truncate maw={210}>
              {name}
            </Text>
          </Menu.Item>
        ))}
      {data.count > 1 && (
        <Menu.Item component="a" download href={zipAddress(run)} leftSection={<FileArchive size={15} />}>
          {formatPlural(data.count, "file")} as a zip
        </Menu.Item>
      )}
    </>
  );
}

export function DownloadChoices({ run, loop }: { run: Run; loop: string }) {
  const [view] = useView();
  const [allColumns, setAllColumns] = useState(false);
  const shown = itemQueryOf(passOf(loop, view.parent), view, hasEnded(run.status));
  const offersNew = tellsNewRows(run, loop);
  const isNarrowed = Object.entries(shown).some(
    ([key, value]) =>
      key !== "loop" && key !== "unnest" && value && !(offersNew && key === "status" && value === "new"),
  );
  return (
    <>
      {isNarrowed && (
        <Rows run={run} query={shown} title="Rows as shown in the table" allColumns={allColumns} />
      )}
      {offersNew && (
        <Rows
          run={run}
          query={{ loop, unnest: view.unnest, status: "new" }}
          title="New rows"
          allColumns={allColumns}
        />
      )}
      {offersNew && run.status !== "succeeded" && run.status !== "partial" && (
        <DownloadWarning>
          {hasEnded(run.status)
            ? "This run did not finish, so these rows will be new in its retry and in the next run too."
            : "These are the new rows so far."}
        </DownloadWarning>
      )}
      <Rows run={run} query={{ loop, unnest: view.unnest }} title="All rows" allColumns={allColumns} />
      <WhichColumns isAll={allColumns} onChange={setAllColumns} />
      <Files run={run} />
      {!hasEnded(run.status) && (
        <Text size="xs" c="dimmed" px="sm" py={6}>
          The run is not over. Unfinished rows are included, with their state.
        </Text>
      )}
    </>
  );
}
