import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, NavLink } from "react-router";
import { client, unwrap } from "../api/client";
import { TabLinks } from "../ui/TabLinks";
import { InboxLink } from "./InboxLink";
import logo from "./logo.svg";
import classes from "./TopBar.module.css";
import { UserMenu } from "./UserMenu";
import { useRoles } from "./workspaces";

const SECTIONS = [
  { name: "flows", to: "/", label: "Flows" },
  { name: "runs", to: "/runs", label: "Runs" },
  { name: "forms", to: "/forms", label: "Forms" },
  { name: "connections", to: "/connections", label: "Connections" },
  { name: "secrets", to: "/secrets", label: "Secrets" },
] as const;

interface Props {
  /** Shows the tabs of the whole studio, on a page that is about no one flow. */
  section?: (typeof SECTIONS)[number]["name"];
  /** Shows the tabs of this flow. */
  flow?: { id: string; tab: "build" | "runs" | "triggers" };
  /** Follows "Flows /": a name, or controls such as an editable name and its save state. */
  title?: ReactNode;
  /** The Share button, which on a phone stays in the first row. */
  share?: ReactNode;
  actions?: ReactNode;
}

/** Forms stay out of the way until there is one. */
function StudioTabs({ section }: Pick<Props, "section">) {
  const forms = useQuery({
    queryKey: ["forms"],
    queryFn: () => unwrap(client.GET("/api/forms/")),
    enabled: useRoles().runs,
  });
  const shown = SECTIONS.filter(({ name }) => name !== "forms" || forms.data?.length || name === section);
  return <TabLinks label="Studio" tabs={shown.map((tab) => ({ ...tab, current: tab.name === section }))} />;
}

export function TopBar({ section, flow, title, share, actions }: Props) {
  const { views, answers, runs } = useRoles();
  return (
    <header className={classes.bar}>
      <Group gap="xs" wrap="nowrap">
        <Link to="/" className={classes.home}>
          <img src={logo} alt="" width={28} height={28} />
          {title ? (
            <span className={classes.breadcrumb}>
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
      <div className={classes.tabs}>
        {section && views && <StudioTabs section={section} />}
        {flow && (
          <TabLinks
            label="Flow"
            tabs={[
              { to: `/flows/${flow.id}`, label: "Build", current: flow.tab === "build" },
              { to: `/flows/${flow.id}/runs`, label: "Runs", current: flow.tab === "runs" },
              { to: `/flows/${flow.id}/triggers`, label: "Triggers", current: flow.tab === "triggers" },
            ]}
          />
        )}
      </div>
      <Group gap="xs" wrap="nowrap" justify="flex-end">
        {runs && !views && (
          <Button component={NavLink} to="/forms" end variant="subtle" color="gray" h={32} px={8} flex="none">
            Forms
          </Button>
        )}
        {answers && <InboxLink />}
        {share}
        {actions && <div className={classes.actions}>{actions}</div>}
        <UserMenu />
      </Group>
    </header>
  );
}
