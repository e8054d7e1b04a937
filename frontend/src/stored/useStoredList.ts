import { useState } from "react";
import { useSession } from "../api/session";
import type { CardActions } from "./StoredCard";

type Open<Stored> = { kind: "edit"; stored?: Stored } | { kind: "delete"; stored: Stored };

/** Which dialog is open over a list of connections or secrets, and what each card offers. */
export function useStoredList<Stored extends { can_edit: boolean }>() {
  const workspaces = useSession().data?.workspaces ?? [];
  const [dialog, setDialog] = useState<Open<Stored>>();
  return {
    dialog,
    add: () => setDialog({ kind: "edit" }),
    close: () => setDialog(undefined),
    actionsFor: (stored: Stored): CardActions =>
      stored.can_edit
        ? {
            onEdit: () => setDialog({ kind: "edit", stored }),
            onDelete: () => setDialog({ kind: "delete", stored }),
          }
        : {},
    /** Empty for someone who has only one workspace. */
    placeOf: (workspace?: number | null) =>
      (workspaces.length > 1 && workspaces.find(({ id }) => id === workspace)?.name) || "",
  };
}
