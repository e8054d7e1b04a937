import { Button, Text } from "@mantine/core";
import { UserPlus } from "lucide-react";
import { lazy, useState } from "react";
import { useRoles } from "../shell/workspaces";
import { OnDemand } from "../ui/OnDemand";

const ShareDialog = lazy(async () => ({ default: (await import("./ShareDialog")).ShareDialog }));

interface Props {
  workspace: number | undefined;
  /** The flow that is on screen. If it has a form, an invited runner begins there. */
  flow?: string;
  /** The id of a form to hand over: the dialog gives its link, and begins with Runner chosen. */
  form?: string;
  size?: "xs";
}

/** Shown only to the workspace's editors. */
export function ShareButton({ workspace: id, size, ...shared }: Props) {
  const workspace = useRoles().editable.find((each) => each.id === id);
  const [isOpen, setIsOpen] = useState(false);
  if (!workspace) return null;
  return (
    <>
      <Button
        aria-label="Share"
        variant="default"
        size={size}
        h={size ? undefined : 32}
        px={8}
        flex="none"
        onClick={() => setIsOpen(true)}
      >
        <UserPlus size={15} />
        {/* A top bar has no room for the word on a narrow screen. */}
        <Text span inherit mx={6} visibleFrom={size ? undefined : "lg"}>
          Share
        </Text>
      </Button>
      {isOpen && (
        <OnDemand>
          <ShareDialog workspace={workspace} {...shared} onClose={() => setIsOpen(false)} />
        </OnDemand>
      )}
    </>
  );
}
