import { useLocalStorage } from "@mantine/hooks";
import { useSession } from "../api/session";

/** The workspace that Home shows and adds to. The choice is remembered in this browser. */
export function useWorkspace() {
  const choices = useSession().data?.workspaces.filter(({ role }) => role !== "reviewer") ?? [];
  const [wanted, choose] = useLocalStorage<number>({
    key: "loopstudio:workspace",
    getInitialValueInEffect: false,
  });
  const chosen =
    choices.find(({ id }) => id === wanted) ?? choices.find(({ role }) => role === "editor") ?? choices[0];
  // With no workspace yet, the server either makes the first one or says whom to ask.
  return { id: chosen?.id, canEdit: chosen?.role !== "viewer", choices, choose };
}
