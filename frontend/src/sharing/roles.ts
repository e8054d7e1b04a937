import type { Role } from "../shell/workspaces";

/** The roles as they are offered, from the least that one sees to the most. */
export const OFFERED: Record<Role, { label: string; about: string }> = {
  runner: { label: "Runner", about: "Uses the forms, and sees only their own runs. No canvas or prompts." },
  reviewer: { label: "Reviewer", about: "Answers the questions that flows ask, and sees nothing else." },
  viewer: {
    label: "Viewer",
    about: "Sees every flow, prompt and run, and downloads results. Changes nothing.",
  },
  editor: {
    label: "Editor",
    about: "Builds, runs and invites. Only an administrator can take this role away.",
  },
};
