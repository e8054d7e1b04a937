import { Button, Group, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Check, Code, Copy, Download, Printer } from "lucide-react";
import { useRef, useState } from "react";
import Markdown from "../documents/Markdown";
import { IconButton } from "../ui/IconButton";
import { saveText } from "../ui/saveText";
import { isMarkdown } from "./markdown";
import classes from "./Report.module.css";

/** About 500 pages. Formatting more would hold up the page for many seconds. */
const LONGEST_FORMATTED = 2_000_000;
const COPIED_MS = 2000;

/** Unlike navigator.clipboard, this also works without HTTPS. */
function copyText(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied;
}

/** The print style shows only what is marked, which otherwise is the page's main report. */
function printAlone(report: HTMLElement): void {
  const usual = [...document.querySelectorAll("[data-printed]")];
  const mark = (isOn: boolean) => {
    for (const other of usual) other.toggleAttribute("data-printed", !isOn);
    report.toggleAttribute("data-printed", isOn || usual.includes(report));
  };
  window.addEventListener("afterprint", () => mark(false), { once: true });
  mark(true);
  window.print();
}

interface Props {
  text: string;
  /** For its file, without the extension. */
  name: string;
  /** It is what its page is about: it takes all the room that it needs, and is what the browser prints. */
  isMain: boolean;
}

/** A text to be read, whole. Markdown is formatted. */
export default function Report({ text, name, isMain }: Props) {
  const body = useRef<HTMLDivElement>(null);
  const [showsSource, setShowsSource] = useState(false);
  const [isCopied, setCopied] = useState(false);
  const forget = useTimeout(() => setCopied(false), COPIED_MS);
  const hasMarks = isMarkdown(text);
  const isFormattable = hasMarks && text.length <= LONGEST_FORMATTED;
  const actions = [
    {
      label: isCopied ? "Copied" : "Copy",
      Icon: isCopied ? Check : Copy,
      onClick() {
        setCopied(copyText(text));
        forget.start();
      },
    },
    {
      label: hasMarks ? "Download Markdown" : "Download text",
      Icon: Download,
      onClick: () =>
        hasMarks
          ? saveText(text, `${name}.md`, "text/markdown")
          : saveText(text, `${name}.txt`, "text/plain"),
    },
    { label: "Print", Icon: Printer, onClick: () => body.current && printAlone(body.current) },
    ...(isFormattable
      ? [{ label: "Source", Icon: Code, onClick: () => setShowsSource(!showsSource), isPressed: showsSource }]
      : []),
  ];
  return (
    <div className={classes.report} data-main={isMain || undefined}>
      <Group gap={isMain ? 6 : 0} justify="end">
        {hasMarks && !isFormattable && (
          <Text size="xs" c="dimmed" mr="auto">
            This is too long to format, so it is shown as it is written.
          </Text>
        )}
        {actions.map(({ label, Icon, onClick, isPressed }, at) => {
          const shared = { onClick, "aria-pressed": isPressed, ...(isPressed && { variant: "light" }) };
          return isMain ? (
            // biome-ignore lint/suspicious/noArrayIndexKey: a button keeps the focus when its label changes
            <Button key={at} size="xs" variant="default" leftSection={<Icon size={14} />} {...shared}>
              {label}
            </Button>
          ) : (
            // biome-ignore lint/suspicious/noArrayIndexKey: as above
            <IconButton key={at} label={label} Icon={Icon} size={24} {...shared} />
          );
        })}
      </Group>
      <div
        ref={body}
        className={classes.body}
        data-printed={isMain || undefined}
        tabIndex={isMain ? undefined : 0}
      >
        {isFormattable && !showsSource ? (
          <Markdown text={text} />
        ) : (
          <p className={classes.source} data-marks={hasMarks || undefined}>
            {text}
          </p>
        )}
      </div>
    </div>
  );
}
