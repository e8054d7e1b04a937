import { Paper, Table } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import classes from "./ListTable.module.css";

export function ListTable({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ReactNode;
}) {
  return (
    <Paper withBorder style={{ overflowX: "auto" }}>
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
