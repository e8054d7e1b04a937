import { Kbd } from "@mantine/core";
import { Dialog } from "../../../ui/Dialog";
import type { Command } from "./command";
import classes from "./commands.module.css";
import { FLOW_COMMANDS } from "./flowCommands";
import { keysOf } from "./keys";
import { SELECTION_COMMANDS } from "./selectionCommands";

type Row = Pick<Command, "label" | "chords">;

const GETTING_AROUND: Row[] = [
  { label: "Go to the next step", chords: ["arrows"] },
  { label: "Select it too", chords: ["shift+arrows"] },
  { label: "Nudge the selection", chords: ["mod+arrows"] },
  { label: "Resize a loop or note", chords: ["mod+shift+arrows"] },
  { label: "Select; again, its settings", chords: ["enter"] },
  { label: "Select nothing", chords: ["escape"] },
  { label: "List the actions", chords: ["mod+k"] },
  { label: "Select with a box", chords: ["drag"] },
  { label: "Select one more", chords: ["shift+click"] },
  { label: "Pan (or scroll)", chords: ["space+drag"] },
  { label: "Zoom", chords: ["mod+scroll"] },
];
const SECTIONS: Record<string, Row[]> = {
  "The flow": Object.values(FLOW_COMMANDS),
  "The selection": Object.values(SELECTION_COMMANDS),
  "Getting around": GETTING_AROUND,
};

export default function ShortcutSheet({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Shortcuts" size={920} closeOnClickOutside onClose={onClose}>
      <div className={classes.sheet}>
        {Object.entries(SECTIONS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(({ label, chords: [chord = ""] }) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    {keysOf(chord).map((key) => (
                      <Kbd key={key} size="xs">
                        {key}
                      </Kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
