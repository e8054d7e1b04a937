import { List, Text } from "@mantine/core";
import { useAction } from "../../api/useAction";
import { ActionDialog } from "../../ui/ActionDialog";

type Props = { breaks: string[]; publish: () => Promise<unknown>; onClose: () => void };

export default function BreaksDialog({ breaks, publish, onClose }: Props) {
  const mutation = useAction({ mutationFn: publish });
  return (
    <ActionDialog
      title="This would break what runs the flow"
      confirm="Publish anyway"
      destructive
      mutation={mutation}
      onClose={onClose}
    >
      <List size="sm" spacing={4}>
        {breaks.map((sentence) => (
          <List.Item key={sentence}>{sentence}</List.Item>
        ))}
      </List>
      <Text size="sm" c="dimmed">
        Until you publish, they go on working as they do. If you publish now, change them next.
      </Text>
    </ActionDialog>
  );
}
