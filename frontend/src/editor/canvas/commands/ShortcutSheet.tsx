import { Kbd, Modal } from "@mantine/core";
import { useBoard, useEditorState } from "../../state/editor";
import { type Command, ON_FLOW, ON_SELECTION } from "./commands";
import classes from "./commands.module.css";
import { keysOf } from "./keys";

type Row = Pick<Command, "label" | "chords">;

const GETTING_AROUND: Row[] = [
  { label: "Go to the next step", chords: ["arrows"] },
  { label: "Select it too", chords: ["shift+arrows"] },
  { label: "Nudge the selection", chords: ["mod+arrows"] },
  { label: "Select; again, its settings", chords: ["enter"] },
  { label: "Select nothing", chords: ["escape"] },
  { label: "List the actions", chords: ["mod+k"] },
  { label: "Select with a box", chords: ["drag"] },
  { label: "Select one more", chords: ["shift+click"] },
  { label: "Pan (or scroll)", chords: ["space+drag"] },
  { label: "Zoom", chords: ["mod+scroll"] },
];
const SECTIONS: Record<string, Row[]> = {
  "The flow": Object.values(ON_FLOW),
  "The selection": Object.values(ON_SELECTION),
  "Getting around": GETTING_AROUND,
};

export function ShortcutSheet() {
  const { store } = useBoard();
  const isOpen = useEditorState((state) => !!state.showsShortcuts);
  return (
    <Modal title="Shortcuts" size={920} opened={isOpen} onClose={() => store.showShortcuts(false)}>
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
    </Modal>
  );
}
