import { Badge, Button, Checkbox, Group, Text, UnstyledButton } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { keepVersion, listVersions, type VersionSummary } from "../../../api/flows";
import { useAction } from "../../../api/useAction";
import { Dialog } from "../../../ui/Dialog";
import { EmptyState } from "../../../ui/EmptyState";
import { ErrorNotice } from "../../../ui/ErrorNotice";
import { formatPlural } from "../../../ui/format";
import { Loading } from "../../../ui/Loading";
import { Pager } from "../../../ui/Pager";
import { TimeAgo } from "../../../ui/TimeAgo";
import { useEditor, useSaveState } from "../../state/editor";
import { saveFirst } from "../draft";
import { VersionDetails } from "./VersionDetails";
import classes from "./versions.module.css";

const PAGE_SIZE = 50;

function VersionRow({
  version,
  isChosen,
  onChoose,
}: {
  version: VersionSummary;
  isChosen: boolean;
  onChoose: () => void;
}) {
  const { number, created_at, published_at, full_runs, trials } = version;
  const isPublished = useSaveState((state) => state.saved.published_version === number);
  const uses = [
    full_runs > 0 && formatPlural(full_runs, "run"),
    trials > 0 && formatPlural(trials, "trial"),
    published_at && !isPublished && "was published",
  ];
  return (
    <UnstyledButton className={classes.row} aria-current={isChosen} onClick={onChoose}>
      <Group component="span" justify="space-between" gap="xs">
        <Text span fw={600}>
          Version {number}
        </Text>
        {isPublished && (
          <Badge component="span" color="green">
            Published
          </Badge>
        )}
      </Group>
      <Text span size="xs" c="dimmed">
        <TimeAgo time={created_at} />
        {uses.map((use) => (use ? ` · ${use}` : "")).join("")}
      </Text>
    </UnstyledButton>
  );
}

export default function VersionsDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const [wanted, setWanted] = useState({ trials: false, offset: 0 });
  const [chosen, setChosen] = useState<number>();
  const { data, error, isPending, refetch } = useQuery({
    queryKey: ["versions", editor.flowId, wanted],
    queryFn: () => listVersions(editor.flowId, { ...wanted, limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const keep = useAction({
    mutationFn: () => saveFirst(editor).then(() => keepVersion(editor.flowId)),
    onSuccess: ({ number }) => refetch().then(() => setChosen(number)),
  });
  const number = chosen ?? data?.results[0]?.number;
  return (
    <Dialog title="Versions" size={880} onClose={onClose}>
      {error && <ErrorNotice error={error} onRetry={refetch} />}
      {keep.error && <ErrorNotice error={keep.error} />}
      <div className={classes.columns}>
        {data && data.count > 0 && (
          <nav className={classes.list} aria-label="Versions">
            {data.results.map((version) => (
              <VersionRow
                key={version.number}
                version={version}
                isChosen={version.number === number}
                onChoose={() => setChosen(version.number)}
              />
            ))}
            <Pager
              count={data.count}
              size={PAGE_SIZE}
              offset={wanted.offset}
              onChange={(offset) => setWanted({ ...wanted, offset })}
            />
          </nav>
        )}
        <div className={classes.details}>
          {isPending && <Loading />}
          {number !== undefined && <VersionDetails number={number} onRestored={onClose} />}
          {data && number === undefined && (
            <EmptyState icon={History} title="No versions yet">
              Your edits are saved as you make them. Running or publishing the flow also keeps it as a
              version, which you can go back to.
            </EmptyState>
          )}
        </div>
      </div>
      <Group justify="space-between" mt="md">
        <Checkbox
          size="xs"
          label="Show those that were only tried"
          checked={wanted.trials}
          onChange={({ target }) => setWanted({ trials: target.checked, offset: 0 })}
        />
        {editor.canEdit && (
          <Button size="xs" variant="default" loading={keep.isPending} onClick={() => keep.mutate()}>
            Keep the draft as a version
          </Button>
        )}
      </Group>
    </Dialog>
  );
}
