import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Placement } from "../document/placement";
import { chooseStep } from "../state/adding";
import { useDiagram } from "../state/editor";

type Props = { label: string; placement: () => Placement; className?: string; children?: ReactNode };

/** A `+` that asks which step to add in its place. The keyboard has `/` for that, so Tab passes it by. */
export function AddButton({ label, placement, className, children }: Props) {
  const diagram = useDiagram();
  return (
    <button
      type="button"
      className={className}
      aria-label={label}
      tabIndex={-1}
      onClick={(event) => {
        event.stopPropagation();
        chooseStep(diagram, { placement: placement(), screen: { x: event.clientX, y: event.clientY } });
      }}
    >
      <Plus size={13} strokeWidth={2.5} />
      {children}
    </button>
  );
}
