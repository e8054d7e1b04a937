import { Anchor, Button, Stack, Text } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { findNode, titleOf } from "../document/model";
import { useEditor, useEditorState } from "../state/editor";
import { jumpTo } from "../state/gestures";
import classes from "./problems.module.css";
import type { ShownProblem } from "./useProblems";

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
      {[...distinct].map(([key, { severity, message, mend, node: id }]) => {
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
              {mend && editor.canEdit && (
                <Button size="compact-xs" variant="default" onClick={mend.apply}>
                  {mend.label}
                </Button>
              )}
            </Stack>
          </li>
        );
      })}
    </ul>
  );
}
