import { ActionIcon, Anchor, Center, Group, Loader, NumberInput, Stack, Text, Tooltip } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, FileWarning, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { ApiError, type ErrorBody } from "../api/client";
import { formatCount } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Loading } from "../ui/Loading";
import { type Page, useAddresses, usePages } from "./addresses";
import classes from "./DocumentViewer.module.css";
import { type FileValue, keyOf, titleOf } from "./file";
import { TextPage } from "./TextPage";

/** Times the viewer's width. */
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];

function Problem({ children, onRetry }: { children: ReactNode; onRetry?: () => void }) {
  return (
    <Stack align="center" gap="xs" p="xl" role="status">
      <FileWarning size={28} strokeWidth={1.5} aria-hidden />
      <Text size="sm" ta="center" maw={420}>
        {children}
      </Text>
      {onRetry && (
        <Anchor component="button" size="sm" underline="always" onClick={onRetry}>
          Try again
        </Anchor>
      )}
    </Stack>
  );
}

/** An `img` does not say why it failed, so the server is asked again. */
function Undrawn({ address, onRetry }: { address: string; onRetry: () => void }) {
  const { data: reason } = useQuery({
    queryKey: ["undrawn", address],
    queryFn: async ({ signal }): Promise<ErrorBody> => (await fetch(address, { signal })).json(),
    gcTime: 0,
  });
  return <Problem onRetry={onRetry}>This page cannot be shown. {reason?.error}</Problem>;
}

function Picture({
  file,
  number,
  page,
  zoom,
}: {
  file: FileValue;
  number: number;
  page: Page;
  zoom: number;
}) {
  const { picture } = useAddresses(file);
  const [outcome, setOutcome] = useState<"loaded" | "failed">();
  // The sharper picture is fetched only once the first is there to look at meanwhile.
  const size = outcome === "loaded" && zoom > 1 ? "large" : "full";
  if (outcome === "failed")
    return <Undrawn address={picture(number, "full")} onRetry={() => setOutcome(undefined)} />;
  return (
    <div className={classes.picture} style={{ width: `${zoom * 100}%` }}>
      <img
        src={picture(number, size)}
        alt={`Page ${number} of ${titleOf(file)}`}
        width={page.width}
        height={page.height}
        onLoad={() => setOutcome("loaded")}
        onError={() => setOutcome("failed")}
      />
      {!outcome && (
        <Center pos="absolute" inset={0} mah={240}>
          <Loader size="sm" />
        </Center>
      )}
    </div>
  );
}

function PageStepper({ number, count, go }: { number: number; count: number; go: (to: number) => void }) {
  const [typed, setTyped] = useState<string | number>();
  const enter = () => {
    if (typeof typed === "number") go(typed);
    setTyped(undefined);
  };
  // Never disabled, since a disabled button drops the focus, and with it the keys.
  const atEnd = (is: boolean) => ({
    "data-disabled": is || undefined,
    "aria-disabled": is,
    bg: "transparent",
  });
  return (
    <Group gap={2} wrap="nowrap">
      <IconButton
        label="Previous page"
        hint="Previous page (P)"
        Icon={ChevronLeft}
        onClick={() => go(number - 1)}
        {...atEnd(number === 1)}
      />
      <NumberInput
        aria-label="Number of the page"
        size="xs"
        w={`${String(count).length + 3}ch`}
        classNames={{ input: classes.number }}
        hideControls
        allowDecimal={false}
        allowNegative={false}
        value={typed ?? number}
        onChange={setTyped}
        onFocus={(event) => event.currentTarget.select()}
        onBlur={enter}
        onKeyDown={(event) => event.key === "Enter" && enter()}
      />
      <Text size="xs" c="dimmed" pl={4} style={{ whiteSpace: "nowrap" }}>
        of {formatCount(count)}
      </Text>
      <IconButton
        label="Next page"
        hint="Next page (N)"
        Icon={ChevronRight}
        onClick={() => go(number + 1)}
        {...atEnd(number === count)}
      />
    </Group>
  );
}

/** Neither a field nor a dialog above the viewer has a use for the key. */
function isInFront(viewer: Element | null, { target }: Event): boolean {
  const fields = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable], [role=menu]";
  if (!viewer?.clientWidth || (target instanceof Element && target.closest(fields))) return false;
  return [...document.querySelectorAll("[role=dialog]")].at(-1)?.contains(viewer) ?? true;
}

/** They scroll the page, and must not also step to another item or question. */
function keepArrows(event: KeyboardEvent): void {
  if (event.key.startsWith("Arrow")) event.stopPropagation();
}

function Viewer({ file }: { file: FileValue }) {
  const { data, error, refetch } = usePages(file);
  const { download } = useAddresses(file);
  const [number, setNumber] = useState(1);
  const [zoom, setZoom] = useState(1);
  const sheet = useRef<HTMLDivElement>(null);
  const zoomBefore = useRef(zoom);
  const scrolled = useRef({ left: 0, top: 0 });
  const [count, page] = [data?.pages.length ?? 0, data?.pages[number - 1]];

  // What was in the middle stays there.
  useLayoutEffect(() => {
    const [box, factor] = [sheet.current, zoom / zoomBefore.current];
    zoomBefore.current = zoom;
    if (!box || factor === 1) return;
    const moved = (start: number, length: number) => (start + length / 2) * factor - length / 2;
    const left = page?.text === undefined ? moved(scrolled.current.left, box.clientWidth) : 0;
    box.scrollTo(left, scrolled.current.top && moved(scrolled.current.top, box.clientHeight));
  });

  const go = (to: number) => {
    const within = Math.max(1, Math.min(count, to));
    if (within !== number) sheet.current?.scrollTo({ top: 0 });
    setNumber(within);
  };
  const zoomBy = (steps: number) => {
    scrolled.current = { left: sheet.current?.scrollLeft ?? 0, top: sheet.current?.scrollTop ?? 0 };
    setZoom(ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom);
  };
  const keys: Record<string, () => void> = {
    n: () => go(number + 1),
    p: () => go(number - 1),
    "+": () => zoomBy(1),
    "=": () => zoomBy(1),
    "-": () => zoomBy(-1),
  };
  // Wherever the focus is, so that a person can go through items and pages without moving it.
  useWindowEvent("keydown", (event) => {
    const act = keys[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || !isInFront(sheet.current, event)) return;
    event.preventDefault();
    act();
  });

  return (
    <section className={classes.viewer} aria-label="Document">
      <div className={classes.bar}>
        <Text className={classes.title} size="sm" fw={500} truncate title={titleOf(file)}>
          {titleOf(file)}
        </Text>
        {count > 1 && <PageStepper number={number} count={count} go={go} />}
        <Group gap={2} wrap="nowrap">
          {page && (
            <IconButton label="Zoom out" hint="Zoom out (−)" Icon={ZoomOut} onClick={() => zoomBy(-1)} />
          )}
          {page && <IconButton label="Zoom in" hint="Zoom in (+)" Icon={ZoomIn} onClick={() => zoomBy(1)} />}
          {!(error instanceof ApiError && error.status === 404) && (
            <Tooltip label="Download the file">
              <ActionIcon
                component="a"
                href={download}
                download
                variant="subtle"
                color="gray"
                aria-label="Download the file"
              >
                <Download size={15} />
              </ActionIcon>
            </Tooltip>
          )}
        </Group>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section ref={sheet} className={classes.sheet} tabIndex={0} aria-label="Page" onKeyDown={keepArrows}>
        {error ? (
          error instanceof ApiError && [400, 404].includes(error.status) ? (
            <Problem>This file cannot be shown. {error.message}</Problem>
          ) : (
            <Problem onRetry={() => refetch()}>{error.message}</Problem>
          )
        ) : !data ? (
          <Loading />
        ) : !page ? (
          <Problem>This file has nothing to show.</Problem>
        ) : page.text === undefined ? (
          <Picture key={number} file={file} number={number} page={page} zoom={zoom} />
        ) : (
          <div className={classes.text} style={{ fontSize: `${14 * Math.sqrt(zoom)}px` }}>
            <TextPage text={page.text} isMarkdown={data.is_markdown} />
            {page.is_cut && <Problem>The text goes on. Download the file to read the rest.</Problem>}
          </div>
        )}
      </section>
    </section>
  );
}

/** A file, one page at a time. It fills its parent, which must have a height. */
export function DocumentViewer({ file }: { file: FileValue }) {
  return <Viewer key={keyOf(file)} file={file} />;
}
