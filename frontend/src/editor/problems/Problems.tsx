import { Anchor, Button, Popover, Stack, Text, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { formatPlural } from "../../ui/format";
import { findNode, titleOf } from "../document/model";
import { useEditor, useEditorState } from "../state/editor";
import { jumpTo } from "../state/gestures";
import classes from "./problems.module.css";
import { type ShownProblem, useProblems } from "./useProblems";

type Props = {
  problems: ShownProblem[];
  /** If given, each problem names its step, which jumps there and then calls this. */
  onJump?: () => void;
};

export function ProblemList({ problems, onJump }: Props) {
  const editor = useEditor();
  const flow = useEditorState((state) => state.flow);
  const distinct = new Map(problems.map((problem) => [`${problem.node} ${problem.message}`, problem]));
  return (
    <ul className={classes.list} aria-label="Problems">
      {[...distinct].map(([key, { severity, message, fix, node: id }]) => {
        const node = findNode(flow, id ?? undefined);
        const Icon = severity === "error" ? CircleAlert : TriangleAlert;
        return (
          <li key={key} className={classes.problem} data-severity={severity}>
            <Icon size={16} role="img" aria-label={severity} />
            <Stack gap={4} align="flex-start" miw={0}>
              {node && onJump && (
                <Anchor
                  component="button"
                  type="button"
                  size="sm"
                  fw={600}
                  c="inherit"
                  underline="always"
                  ta="left"
                  onClick={() => {
                    jumpTo(editor, node.id);
                    onJump();
                  }}
                >
                  {titleOf(node)}
                </Anchor>
              )}
              <Text size="sm" c="bright">
                {message}
              </Text>
              {fix && editor.canEdit && (
                <Button size="compact-xs" variant="default" onClick={fix.apply}>
                  {fix.label}
                </Button>
              )}
            </Stack>
          </li>
        );
      })}
    </ul>
  );
}

export function ProblemBadge({ problems }: { problems: ShownProblem[] }) {
  if (!problems.length) return null;
  const severity = problems.some((problem) => problem.severity === "error") ? "error" : "warning";
  return (
    <Tooltip label={problems.map((problem) => problem.message).join(" ")} multiline maw={320}>
      <span
        className={classes.badge}
        data-severity={severity}
        role="img"
        aria-label={formatPlural(problems.length, "problem")}
      >
        {severity === "error" ? <CircleAlert size={13} /> : <TriangleAlert size={13} />}
        {problems.length}
      </span>
    </Tooltip>
  );
}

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
