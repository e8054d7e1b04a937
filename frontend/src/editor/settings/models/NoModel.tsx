import { Button, Text } from "@mantine/core";
import { Plug } from "lucide-react";
import classes from "../settings.module.css";

export function NoModel({ onConnect }: { onConnect: () => void }) {
  return (
    <div className={classes.lack}>
      <Text size="sm">No model is connected yet.</Text>
      <Button
        size="xs"
        flex="none"
        className={classes.editing}
        leftSection={<Plug size={14} />}
        onClick={onConnect}
      >
        Connect a model
      </Button>
    </div>
  );
}
