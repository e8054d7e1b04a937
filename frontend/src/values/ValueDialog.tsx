import type { ReactNode } from "react";
import { Dialog } from "../ui/Dialog";

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Room for a table or a report. One may open from another, so Escape closes only the one that has the focus. */
export function ValueDialog(props: Props) {
  return (
    <Dialog
      {...props}
      size={1000}
      closeOnClickOutside
      closeOnEscape={false}
      onKeyDown={({ key, target, currentTarget }) => {
        if (key === "Escape" && currentTarget.contains(target as Node)) props.onClose();
      }}
    />
  );
}
