import { Button, Group, Title } from "@mantine/core";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import type { Ask } from "../api/types";
import { inboxPath, parseInboxView } from "../asks/inboxView";
import { formatCount } from "../ui/format";
import { TabLinks } from "../ui/TabLinks";
import classes from "./Inbox.module.css";

interface Props {
  /** Of the questions in the view shown. */
  count: number | undefined;
  /** One of them, which may know the name of the run that they are limited to. */
  sample: Ask | undefined;
  children?: ReactNode;
}

export function InboxHeading({ count, sample, children }: Props) {
  const { run, answered } = parseInboxView(useSearchParams()[0]);
  const tabs = ["Open", "Answered"].map((name) => {
    const current = (name === "Answered") === answered;
    return {
      to: inboxPath({ run, answered: name === "Answered" }),
      label: current && count !== undefined ? `${name} ${formatCount(count)}` : name,
      current,
    };
  });
  const runName =
    sample && sample.run === run ? `run ${sample.run_number} of ${sample.flow_name}` : "one run";
  return (
    <Group className={classes.heading} gap="8px 12px">
      <Title order={1} fz="lg">
        Inbox
      </Title>
      <TabLinks label="Questions" tabs={tabs} />
      {children}
      {run && (
        <Button
          component={Link}
          to={inboxPath({ answered })}
          title="Show the questions of every run"
          variant="light"
          size="compact-sm"
          radius="xl"
          px="sm"
          maw="100%"
          rightSection={<X size={14} />}
        >
          Only {runName}
        </Button>
      )}
    </Group>
  );
}
