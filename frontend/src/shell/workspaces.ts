import { useLocalStorage } from "@mantine/hooks";
import { useSession } from "../api/account";

/** What each role may do. */
export const ROLES = {
  editor: "build and run flows, and answer any question",
  reviewer: "answer the questions that are for you",
  runner: "fill in forms, and download the results of your own runs",
  viewer: "look at flows and runs, but change nothing",
};

/** What the person's roles, over all their workspaces, give them a use for. */
export function useRoles() {
  const workspaces = useSession().data?.workspaces ?? [];
  const roles = workspaces.map(({ role }) => role);
  return {
    answers: roles.some((role) => role !== "viewer"),
    onlyReviews: roles.length > 0 && roles.every((role) => role === "reviewer"),
    editable: workspaces.filter(({ role }) => role === "editor"),
  };
}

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
