import { Button, type ButtonProps, Menu, Text } from "@mantine/core";
import { ChevronDown, Download, TriangleAlert } from "lucide-react";
import { createContext, use, useState } from "react";
import { type Place, type ValueFormat, valueAddress } from "../api/values";
import { announce, FORMATS } from "./formats";
import { WhichColumns } from "./WhichColumns";

/** Gives a download's parameters, for a list whose columns can be chosen. */
export type InDownload = (format: string, allColumns: boolean) => object;

/** What to know before downloading any list inside it. */
export const ListWarning = createContext<string | undefined>(undefined);

export function DownloadWarning({ children }: { children: string | undefined }) {
  if (!children) return null;
  return (
    <Text size="xs" c="var(--mantine-color-yellow-light-color)" px="sm" py={6} maw={270}>
      {children}
    </Text>
  );
}

type Props = ButtonProps & {
  place: Place;
  count: number;
  inDownload: InDownload | undefined;
  /** Some of its rows are unchanged, so the new ones are offered alone. */
  hasUnchanged?: boolean;
};

/** One click gives the list as a workbook, and the menu has the other formats. */
export function Downloads({ place, count, inDownload, hasUnchanged, children, ...look }: Props) {
  const [isAll, setAll] = useState(false);
  const address = (format: ValueFormat, all = isAll, status?: "new") =>
    valueAddress(place, format, { ...inDownload?.(format, all), status });
  const link = { component: "a", download: true, onClick: () => announce(count) } as const;
  const formats = (status?: "new") =>
    FORMATS.map(({ format, label, Icon }) => (
      <Menu.Item
        key={format}
        {...link}
        href={address(format, isAll, status)}
        leftSection={<Icon size={15} />}
      >
        {label} {inDownload && format === "jsonl" && "(all columns)"}
      </Menu.Item>
    ));
  const warning = use(ListWarning);
  const Sign = warning ? TriangleAlert : Download;
  const icon = look.h ? 15 : 13;
  return (
    <Button.Group>
      <Button
        {...look}
        {...link}
        href={address("xlsx", false)}
        title={warning}
        leftSection={<Sign size={icon} />}
      >
        {children}
      </Button>
      <Menu>
        <Menu.Target>
          <Button
            {...look}
            px={look.size === "xs" ? 7 : 3}
            ml={look.variant === "default" ? 0 : 1}
            aria-label="Other formats"
          >
            <ChevronDown size={icon} />
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <DownloadWarning>{warning}</DownloadWarning>
          {hasUnchanged && (
            <>
              <fieldset aria-label="New rows" style={{ display: "contents" }}>
                <Menu.Label>New rows</Menu.Label>
                {formats("new")}
              </fieldset>
              <Menu.Label>All rows</Menu.Label>
            </>
          )}
          {formats()}
          {inDownload && <WhichColumns isAll={isAll} onChange={setAll} />}
        </Menu.Dropdown>
      </Menu>
    </Button.Group>
  );
}
