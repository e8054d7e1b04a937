import { Button, type ButtonProps } from "@mantine/core";
import { lazy, useState } from "react";
import type { Run } from "../../api/types";
import { OnDemand } from "../../ui/OnDemand";

const RetryDialog = lazy(() => import("./RetryDialog"));

export function RetryButton({ run, ...button }: ButtonProps & { run: Run }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && (
        <OnDemand>
          <RetryDialog run={run} onClose={() => setOpen(false)} />
        </OnDemand>
      )}
    </>
  );
}
