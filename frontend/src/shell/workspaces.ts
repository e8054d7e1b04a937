import { useLocalStorage } from "@mantine/hooks";
import { useSession } from "../api/account";

/** What each role may do. */
export const ROLES = {
  editor: "build and run flows, and answer any question",
  reviewer: "answer the questions that are for you",
  runner: "fill in forms, and download the results of your own runs",
  viewer: "look at flows and runs, but change nothing",
};

export type Role = keyof typeof ROLES;

const canView = ({ role }: { role: Role }) => role === "editor" || role === "viewer";

/** What the person's roles, over all their workspaces, give them a use for. */
export function useRoles() {
  const workspaces = useSession().data?.workspaces ?? [];
  const isEditorOr = (other: Role) => workspaces.some(({ role }) => role === "editor" || role === other);
  return {
    views: workspaces.some(canView),
    answers: isEditorOr("reviewer"),
    runs: isEditorOr("runner"),
    editable: workspaces.filter(({ role }) => role === "editor"),
  };
}

/** Where the person begins, and the words of a link that leads there. */
export function useHome() {
  const { views, runs, answers } = useRoles();
  if (views) return { path: "/", label: "See your flows" };
  if (runs) return { path: "/forms", label: "See your forms" };
  return answers
    ? { path: "/inbox", label: "Open the inbox" }
    : { path: "/account", label: "See your account" };
}

/** The workspace that Home shows and adds to. The choice is remembered in this browser. */
export function useWorkspace() {
  const choices = useSession().data?.workspaces.filter(canView) ?? [];
  const [wanted, choose] = useLocalStorage<number>({
    key: "loopstudio:workspace",
    getInitialValueInEffect: false,
  });
  const chosen =
    choices.find(({ id }) => id === wanted) ?? choices.find(({ role }) => role === "editor") ?? choices[0];
  return { id: chosen?.id, canEdit: chosen?.role === "editor", choices, choose };
}
