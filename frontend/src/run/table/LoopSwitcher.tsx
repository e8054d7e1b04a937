import { Button, Group } from "@mantine/core";
import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";
import type { OutlineNode, Run } from "../../api/types";
import { formatCount } from "../../ui/format";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { useView } from "../useView";
import { formatPath, viewSearch } from "../view";

export function LoopSwitcher({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [{ parent }, setView] = useView();
  const loops = begunLoops(run);
  if (parent && loop.parent) {
    const outer = viewSearch({ loop: loop.parent, parent: parent.slice(0, -1), item: parent });
    return (
      <Group gap="xs" fz="sm" c="dimmed">
        {loop.title}, inside item {formatPath(parent)}
        <Button component={Link} to={outer} variant="default" size="xs" leftSection={<ArrowLeft size={14} />}>
          Back to item {formatPath(parent)}
        </Button>
      </Group>
    );
  }
  if (loops.length < 2) return null;
  const options = loops.map(({ id, title, parent: outer }) => {
    const failed = run.loops[id]?.failed;
    const name = loops.some((other) => other.id !== id && other.title === title) ? id : title;
    return {
      value: id,
      label: `${outer ? "↳ " : ""}${name}${failed ? ` (${formatCount(failed)} failed)` : ""}`,
    };
  });
  return (
    <Picker
      label="Loop"
      data={options}
      value={loop.id}
      onChange={({ target }) => setView({ loop: target.value })}
    />
  );
}
