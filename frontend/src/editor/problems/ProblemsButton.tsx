import { Button, Popover, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { CircleAlert, CircleCheck } from "lucide-react";
import { formatPlural } from "../../ui/format";
import { ProblemList } from "./ProblemList";
import { useProblems } from "./useProblems";

const COLORS = {
  error: "var(--app-danger)",
  warning: "var(--mantine-color-yellow-light-color)",
  none: "var(--mantine-color-green-light-color)",
};

export function ProblemsButton() {
  const problems = useProblems();
  const [isOpen, { toggle, close }] = useDisclosure();
  const worst = problems.some((problem) => problem.severity === "error") ? "error" : "warning";
  return (
    <Popover
      opened={isOpen}
      onDismiss={close}
      position="top-start"
      width={380}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          size="xs"
          fz="sm"
          variant="default"
          c={COLORS[problems.length ? worst : "none"]}
          leftSection={problems.length ? <CircleAlert size={15} /> : <CircleCheck size={15} />}
          onClick={toggle}
        >
          {problems.length ? formatPlural(problems.length, "problem") : "No problems"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="xs" mah="60vh" style={{ overflowY: "auto" }}>
        {problems.length ? (
          <ProblemList problems={problems} onJump={close} />
        ) : (
          <Text size="sm">Nothing is wrong with this flow. It is checked each time it is saved.</Text>
        )}
      </Popover.Dropdown>
    </Popover>
  );
}
