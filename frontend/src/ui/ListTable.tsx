import { Paper, Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import classes from "./ListTable.module.css";

interface Props {
  label: string;
  headings: string[];
  /** Whether each row ends with a cell for its menu. */
  hasActions?: boolean;
  children: ReactNode;
}

export function ListTable({ label, headings, hasActions, children }: Props) {
  return (
    <Paper withBorder pos="relative" style={{ overflowX: "auto" }}>
      <Table
        aria-label={label}
        className={classes.table}
        highlightOnHover
        horizontalSpacing="md"
        verticalSpacing="xs"
        borderColor="var(--app-border)"
        highlightOnHoverColor="var(--app-sunken)"
      >
        <Table.Thead>
          <Table.Tr>
            {headings.map((heading) => (
              <Table.Th key={heading}>{heading}</Table.Th>
            ))}
            {hasActions && (
              <Table.Th>
                <VisuallyHidden>Actions</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>{children}</Table.Tbody>
      </Table>
    </Paper>
  );
}

export function RowLink({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Link to={to} className={classes.link}>
      {children}
    </Link>
  );
}
