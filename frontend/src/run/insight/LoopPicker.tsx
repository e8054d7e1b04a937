import type { OutlineNode, Run } from "../../api/types";
import { Picker } from "../../ui/Picker";
import { begunLoops } from "../outline";
import { useView } from "../useView";

/** Another loop has other columns, so choosing one keeps only the tab and the other run. */
export function LoopPicker({ run, loop }: { run: Run; loop: OutlineNode }) {
  const [{ tab, against }, setView] = useView();
  const loops = begunLoops(run);
  if (loops.length < 2) return null;
  return (
    <Picker
      label="Loop"
      data={loops.map(({ id, title, parent }) => ({ value: id, label: parent ? `↳ ${title}` : title }))}
      value={loop.id}
      onChange={({ target }) => setView({ tab, against, loop: target.value })}
    />
  );
}
