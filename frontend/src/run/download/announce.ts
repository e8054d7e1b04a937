import { notifications } from "@mantine/notifications";
import { formatPlural } from "../../ui/format";

const SLOW_FROM_ROWS = 10_000;

/** A browser may show nothing of a download until its first bytes come, and those wait for the last row. */
export function announce(rows: number | undefined): void {
  if (rows === undefined || rows < SLOW_FROM_ROWS) return;
  notifications.show({ message: `Gathering ${formatPlural(rows, "row")}. The download starts by itself.` });
}
