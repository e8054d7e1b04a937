import { Modal } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";

/** A modal that is open for as long as it is mounted. Mantine's gives the focus back only if it outlives closing. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}) {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => void (opener instanceof HTMLElement && opener.focus()), [opener]);
  return (
    <Modal opened title={title} onClose={onClose}>
      {children}
    </Modal>
  );
}
