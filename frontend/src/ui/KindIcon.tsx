import { ThemeIcon } from "@mantine/core";
import {
  ArrowDownUp,
  Box,
  Code,
  CopyMinus,
  Flag,
  Funnel,
  GitBranch,
  Globe,
  Group,
  ListTree,
  type LucideIcon,
  Mail,
  Play,
  Repeat,
  Scissors,
  Sparkles,
  Split,
  SquareCheck,
  TableProperties,
  Type,
  UserCheck,
  Variable,
  Workflow,
} from "lucide-react";
import { useKinds } from "../api/flows";

// Listed by name so that the bundle holds only these.
const ICONS: Record<string, LucideIcon> = {
  "arrow-down-up": ArrowDownUp,
  code: Code,
  "copy-minus": CopyMinus,
  flag: Flag,
  funnel: Funnel,
  "git-branch": GitBranch,
  globe: Globe,
  group: Group,
  "list-tree": ListTree,
  mail: Mail,
  play: Play,
  repeat: Repeat,
  scissors: Scissors,
  sparkles: Sparkles,
  split: Split,
  "square-check": SquareCheck,
  "table-properties": TableProperties,
  type: Type,
  "user-check": UserCheck,
  variable: Variable,
  workflow: Workflow,
};

/** The tinted tile of the kind with this name; an unknown kind gets a plain one. */
export function KindIcon({ kind, size = 26 }: { kind: string; size?: number }) {
  const found = useKinds().data?.kinds.find(({ name }) => name === kind);
  const Icon = ICONS[found?.icon ?? ""] ?? Box;
  return (
    <ThemeIcon variant="light" color={found?.color ?? "gray"} size={size} radius={size * 0.28} aria-hidden>
      <Icon size={Math.round(size * 0.6)} />
    </ThemeIcon>
  );
}
