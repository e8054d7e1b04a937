import { Group, Stack, Text, Title } from "@mantine/core";
import { useClipboard, useHotkeys } from "@mantine/hooks";
import { useQueries, useQuery } from "@tanstack/react-query";
import { Check, ChevronDown, ChevronUp, Link, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { ApiError } from "../../api/client";
import type { Iteration, OutlineNode, Run } from "../../api/types";
import { RowState } from "../../corrections/marks";
import { filesIn } from "../../documents/file";
import { itemQuery } from "../../execution/queries";
import { formatPath, viewSearch } from "../../execution/view";
import { isItemAtProvider, shownStatus } from "../../execution/waits";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { IconButton } from "../../ui/IconButton";
import { Loading } from "../../ui/Loading";
import { statusOf } from "../../ui/StatusBadge";
import classes from "../RunPage.module.css";
import { useChooseItem, useView } from "../useView";
import { ItemDetails } from "./ItemDetails";

/** The link leaves out the filter, under which the item may stand elsewhere by the time that it is opened. */
function CopyLink({ loop, path }: { loop: string; path: number[] }) {
  const { copy, copied, error } = useClipboard();
  const search = viewSearch({ loop, parent: path.slice(0, -1), item: path });
  const label = copied ? "Copied" : "Copy a link to this item";
  return (
    <IconButton
      label={label}
      hint={error ? "The browser would not copy it. Copy the address bar instead" : label}
      Icon={copied ? Check : Link}
      onClick={() => copy(new URL(search, window.location.href).href)}
    />
  );
}

/** An open dialog or menu, and a box that scrolls by itself, have their own use for the keys. */
function isTaken({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest("[role=dialog], [role=menu], [role=log]") !== null;
}

/** Those of the item, of its steps, and of the items around it: an invoice's line is checked against the invoice. */
function useFiles(run: Run, loop: OutlineNode, path: number[], row: Iteration | undefined) {
  const outer = [];
  for (let id = loop.parent; id; id = run.outline.find((node) => node.id === id)?.parent ?? null)
    outer.push(itemQuery(run.id, id, path.slice(0, -1 - outer.length)));
  const around = useQueries({ queries: outer });
  if (!row || around.some(({ isPending }) => isPending)) return undefined;
  const steps = row.steps.map(({ output, settings }) => [output, settings]);
  return filesIn([row.item, around.map(({ data }) => data?.item), steps]);
}

export function ItemDrawer({ run, loop, path }: { run: Run; loop: OutlineNode; path: number[] }) {
  const [view, setView] = useView();
  const chooseItem = useChooseItem(run, loop.id);
  const item = useQuery(itemQuery(run.id, loop.id, path));
  const drawer = useRef<HTMLElement>(null);
  const title = `Item ${formatPath(path)}`;
  useEffect(() => void (title && drawer.current?.scrollTo({ top: 0 })), [title]);

  const move = (step: number) => chooseItem(view, (view.row ?? 0) + step);
  function close(): void {
    if (drawer.current?.contains(document.activeElement)) document.getElementById("item-table")?.focus();
    setView({ ...view, item: undefined, row: undefined });
  }
  const keys = { ArrowUp: () => move(-1), ArrowDown: () => move(1), Escape: close };
  useHotkeys(
    Object.entries(keys).map(([key, act]) => [
      key,
      (event) => {
        if (isTaken(event)) return;
        event.preventDefault();
        act();
      },
      { preventDefault: false },
    ]),
  );

  const isMissing = item.error instanceof ApiError && item.error.status === 404;
  const files = useFiles(run, loop, path, item.data);
  // While the next item loads, the drawer keeps its width.
  const [isWide, setWide] = useState(false);
  if (files && isWide !== files.length > 0) setWide(!isWide);
  return (
    <aside ref={drawer} className={classes.drawer} aria-label={title} data-wide={isWide || undefined}>
      <Group
        gap={0}
        wrap="nowrap"
        p="md"
        pr="xs"
        pb="sm"
        pos="sticky"
        top={0}
        bg="var(--mantine-color-body)"
        style={{ zIndex: 1 }}
      >
        <Group gap="xs" mr="auto" aria-live="polite">
          <Title order={2}>{title}</Title>
          {item.data && !isMissing && (
            <RowState
              status={shownStatus(statusOf(item.data), isItemAtProvider(run, item.data.steps))}
              stale={item.data.stale}
              corrections={item.data.corrections}
            />
          )}
        </Group>
        <IconButton label="Previous item" hint="Previous item (↑)" Icon={ChevronUp} onClick={keys.ArrowUp} />
        <IconButton label="Next item" hint="Next item (↓)" Icon={ChevronDown} onClick={keys.ArrowDown} />
        <CopyLink loop={loop.id} path={path} />
        <IconButton label="Close item" hint="Close (Esc)" Icon={X} onClick={close} />
      </Group>
      <Stack key={title} px="md" pb="md" flex="1 0 auto">
        {item.isPending && <Loading />}
        {isMissing && <Text c="dimmed">This loop has no such item.</Text>}
        {item.isLoadingError && !isMissing && <ErrorNotice error={item.error} onRetry={item.refetch} />}
        {item.data && !isMissing && <ItemDetails run={run} loop={loop} row={item.data} files={files ?? []} />}
      </Stack>
    </aside>
  );
}
