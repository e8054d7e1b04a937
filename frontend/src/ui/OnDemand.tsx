import { Alert, Button, Group, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";

interface Props {
  /** Shown while the script is on its way. */
  fallback?: ReactNode;
  children: ReactNode;
}

/** Holds a `lazy` part of a page. If its script cannot be fetched, the rest of the page goes on working. */
export class OnDemand extends Component<Props, { hasFailed: boolean }> {
  state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  render() {
    if (!this.state.hasFailed)
      return <Suspense fallback={this.props.fallback}>{this.props.children}</Suspense>;
    return (
      <Alert color="red" icon={<CircleAlert size={16} />} p="xs">
        <Group justify="space-between" gap="xs">
          <Text size="sm">This part could not be loaded. Check that the server is running.</Text>
          <Button size="compact-xs" variant="default" onClick={() => window.location.reload()}>
            Reload
          </Button>
        </Group>
      </Alert>
    );
  }
}
