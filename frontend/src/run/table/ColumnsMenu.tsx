import { Button, type ButtonProps, Popover, Text } from "@mantine/core";
import { Columns3 } from "lucide-react";
import { lazy } from "react";
import { formatCount } from "../../ui/format";
import { Loading } from "../../ui/Loading";
import { OnDemand } from "../../ui/OnDemand";
import type { ColumnListProps } from "./ColumnList";

const ColumnList = lazy(() => import("./ColumnList"));

export function ColumnsMenu({
  look = { size: "xs", h: 32, fz: "sm" },
  ...props
}: ColumnListProps & { look?: ButtonProps }) {
  const hidden = props.columns.filter(({ isShown }) => !isShown).length;
  return (
    <Popover
      position="bottom-end"
      shadow="md"
      width={400}
      trapFocus
      returnFocus
      middlewares={{ flip: false, shift: true, size: true }}
    >
      <Popover.Target>
        <Button
          variant="default"
          {...look}
          leftSection={<Columns3 size={14} />}
          disabled={props.columns.length === 0}
        >
          Columns
          {hidden > 0 && (
            <Text span inherit c="dimmed" fw={400} style={{ whiteSpace: "pre" }}>
              {` · ${formatCount(hidden)} hidden`}
            </Text>
          )}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p={0} display="flex" style={{ flexDirection: "column" }}>
        <OnDemand fallback={<Loading />}>
          <ColumnList {...props} />
        </OnDemand>
      </Popover.Dropdown>
    </Popover>
  );
}
