import { Button } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { Link } from "react-router";

export function CardLink({ to, icon: Icon, children }: { to: string; icon: LucideIcon; children: string }) {
  return (
    <Button component={Link} to={to} variant="default" size="xs" mr="auto" leftSection={<Icon size={14} />}>
      {children}
    </Button>
  );
}
