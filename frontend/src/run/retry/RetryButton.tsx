import { Button, type ButtonProps } from "@mantine/core";
import { lazy, useState } from "react";
import type { Run } from "../../api/types";
import { OnDemand } from "../../ui/OnDemand";

const RetryDialog = lazy(() => import("./RetryDialog"));

export function RetryButton({ run, fresh, ...button }: ButtonProps & { run: Run; fresh?: string[] }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && (
        <OnDemand>
          <RetryDialog run={run} fresh={fresh} onClose={() => setOpen(false)} />
        </OnDemand>
      )}
    </>
  );
}
