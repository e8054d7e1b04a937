import { Button, type ButtonProps, Menu } from "@mantine/core";
import { ChevronDown, Download, TriangleAlert } from "lucide-react";
import type { Run } from "../../api/types";
import { DownloadWarning } from "../../values/Downloads";
import { announce } from "../../values/formats";
import { useView } from "../useView";
import { DownloadChoices } from "./DownloadChoices";
import { useExportAddress } from "./useExportAddress";
import { useStaleWarning } from "./useStaleWarning";

/** One click gives every row as a workbook, by item or by line as the table has them. The menu has the other formats, the filter's rows and the run's files. */
export function DownloadMenu({
  run,
  loop,
  children = "Download XLSX",
  ...look
}: ButtonProps & { run: Run; loop: string }) {
  const [{ unnest }] = useView();
  const exportAddress = useExportAddress(run, loop);
  const stale = useStaleWarning(run, loop);
  return (
    <Button.Group>
      <Button
        {...look}
        component="a"
        download
        href={exportAddress({ loop, unnest }, "xlsx")}
        onClick={() => announce(run.loops[loop]?.total)}
        leftSection={stale ? <TriangleAlert size={15} /> : <Download size={15} />}
        title={stale}
      >
        {children}
      </Button>
      <Menu width={270}>
        <Menu.Target>
          <Button {...look} px={7} ml={look.variant === "filled" ? 1 : 0} aria-label="More downloads">
            <ChevronDown size={15} />
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <DownloadWarning>{stale}</DownloadWarning>
          <DownloadChoices run={run} loop={loop} />
        </Menu.Dropdown>
      </Menu>
    </Button.Group>
  );
}
