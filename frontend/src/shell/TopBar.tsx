import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { InboxLink } from "../inbox/InboxLink";
import { TabLinks } from "../ui/TabLinks";
import logo from "./logo.svg";
import classes from "./TopBar.module.css";
import { UserMenu } from "./UserMenu";
import { useRoles } from "./useRoles";

interface Props {
  /** Shows the Build and Runs tabs of this flow. */
  flow?: { id: string; tab: "build" | "runs" };
  /** Follows "Flows /": a name, or controls such as an editable name and its save state. */
  title?: ReactNode;
  actions?: ReactNode;
}

export function TopBar({ flow, title, actions }: Props) {
  const { answers } = useRoles();
  return (
    <header className={classes.bar}>
      <Group gap="xs" wrap="nowrap">
        <Link to="/" className={classes.home}>
          <img src={logo} alt="" width={28} height={28} />
          {title ? (
            <span>
              Flows <span aria-hidden>/</span>
            </span>
          ) : (
            <Text span fw={600} c="bright">
              Loop Studio
            </Text>
          )}
        </Link>
        {typeof title === "string" ? (
          <Text fw={600} truncate>
            {title}
          </Text>
        ) : (
          title
        )}
      </Group>
      {flow ? (
        <TabLinks
          label="Flow"
          tabs={[
            { to: `/flows/${flow.id}`, label: "Build", current: flow.tab === "build" },
            { to: `/flows/${flow.id}/runs`, label: "Runs", current: flow.tab === "runs" },
          ]}
        />
      ) : (
        <span />
      )}
      <Group gap="xs" wrap="nowrap" justify="flex-end">
        {answers && <InboxLink />}
        {actions}
        <UserMenu />
      </Group>
    </header>
  );
}
