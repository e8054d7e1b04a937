import { useSession } from "../api/session";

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
