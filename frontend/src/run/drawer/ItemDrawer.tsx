import { ActionIcon, Group, Stack, Text, Title, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import type { OutlineNode, Run } from "../../api/types";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Loading } from "../../ui/Loading";
import { StatusBadge } from "../../ui/StatusBadge";
import { PAGE_SIZE, pageQuery } from "../queries";
import classes from "../RunPage.module.css";
import { useChooseItem } from "../useChooseItem";
import { useView } from "../useView";
import { formatPath, passOf } from "../view";
import { ItemDetails } from "./ItemDetails";

export function ItemDrawer({ run, loop, path }: { run: Run; loop: OutlineNode; path: number[] }) {
  const [view, setView] = useView();
  const chooseItem = useChooseItem(run, loop.id);
  // Read from the unfiltered list, so that the item stays open when it leaves the filter.
  const index = path.at(-1) ?? 0;
  const page = useQuery(pageQuery(run.id, passOf(loop.id, path.slice(0, -1)), index));
  const row = page.data?.[index % PAGE_SIZE];

  const position = view.row ?? index;
  const controls = [
    {
      label: "Previous item",
      key: "ArrowUp",
      hint: "↑",
      Icon: ChevronUp,
      act: () => chooseItem(view, position - 1),
    },
    {
      label: "Next item",
      key: "ArrowDown",
      hint: "↓",
      Icon: ChevronDown,
      act: () => chooseItem(view, position + 1),
    },
    {
      label: "Close item",
      key: "Escape",
      hint: "Esc",
      Icon: X,
      act: () => setView({ ...view, item: undefined, row: undefined }),
    },
  ];
  useHotkeys(
    controls.map(({ key, act }) => [
      key,
      ({ target }) => {
        // An open dialog or menu has its own use for these keys.
        if (!(target instanceof Element && target.closest("[role=dialog], [role=menu]"))) act();
      },
    ]),
  );

  const title = `Item ${formatPath(path)}`;
  return (
    <aside className={classes.drawer} aria-label={title}>
      <Group gap={2} wrap="nowrap" p="md" pr="xs">
        <Group gap="xs" mr="auto" aria-live="polite">
          <Title order={2}>{title}</Title>
          {row && <StatusBadge status={row.status} />}
        </Group>
        {controls.map(({ label, hint, Icon, act }) => (
          <Tooltip key={label} label={`${label} (${hint})`}>
            <ActionIcon variant="subtle" color="gray" aria-label={label} onClick={act}>
              <Icon size={16} />
            </ActionIcon>
          </Tooltip>
        ))}
      </Group>
      <Stack key={title} px="md" pb="md">
        {page.isPending && <Loading />}
        {page.isLoadingError && <ErrorNotice error={page.error} onRetry={page.refetch} />}
        {page.data &&
          (row ? (
            <ItemDetails run={run} loop={loop} row={row} />
          ) : (
            <Text c="dimmed">This loop has no such item.</Text>
          ))}
      </Stack>
    </aside>
  );
}
