import { ActionIcon, Anchor, Center, Group, Loader, NumberInput, Stack, Text, Tooltip } from "@mantine/core";
import { ChevronLeft, ChevronRight, Download, FileWarning, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { ApiError } from "../api/client";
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
    return <Problem onRetry={() => setOutcome(undefined)}>This page could not be drawn.</Problem>;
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
        Icon={ChevronLeft}
        onClick={() => go(number - 1)}
        {...atEnd(number === 1)}
      />
      <NumberInput
        aria-label="Page"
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
        Icon={ChevronRight}
        onClick={() => go(number + 1)}
        {...atEnd(number === count)}
      />
    </Group>
  );
}

interface Props {
  file: FileValue;
  /** In place of the file's name. */
  title?: ReactNode;
}

function Viewer({ file, title }: Props) {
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
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = {
      PageUp: () => go(number - 1),
      PageDown: () => go(number + 1),
      Home: () => go(1),
      End: () => go(count),
    }[count > 1 ? event.key : ""];
    const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (act || steps) event.preventDefault();
    // The arrows scroll the page here, and must not also step to another item or question.
    if (act || steps || (event.key.startsWith("Arrow") && event.target === sheet.current))
      event.stopPropagation();
    if (steps) zoomBy(steps);
    act?.();
  };

  return (
    <section className={classes.viewer} aria-label="Document" onKeyDown={onKeyDown}>
      <div className={classes.bar}>
        <div className={classes.title}>
          {title ?? (
            <Text size="sm" fw={500} truncate title={titleOf(file)}>
              {titleOf(file)}
            </Text>
          )}
        </div>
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
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by the keyboard */}
      <div ref={sheet} className={classes.sheet} tabIndex={0}>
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
      </div>
    </section>
  );
}

/** A file, one page at a time. It fills its parent, which must have a height. */
export function DocumentViewer(props: Props) {
  return <Viewer key={keyOf(props.file)} {...props} />;
}
