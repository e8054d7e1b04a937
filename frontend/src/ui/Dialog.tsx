import { Modal, type ModalProps } from "@mantine/core";
import { useEffect, useState } from "react";

type Props = Pick<
  ModalProps,
  "size" | "closeOnClickOutside" | "closeOnEscape" | "onKeyDown" | "onClose" | "children"
> & { title: string };

/** A modal that is open for as long as it is mounted. Mantine's gives the focus back only if it outlives closing. */
export function Dialog(props: Props) {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => void (opener instanceof HTMLElement && opener.focus()), [opener]);
  return <Modal opened {...props} />;
}
