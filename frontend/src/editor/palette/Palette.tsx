import { Kbd, Portal, Text, TextInput, Tooltip, UnstyledButton } from "@mantine/core";
import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Kind } from "../../api/types";
import { KindIcon } from "../../ui/KindIcon";
import { describePlacement } from "../document/placement";
import { addNearSelection, offeredKinds } from "../state/adding";
import { matching } from "../state/chooser";
import { useEditor, useEditorState } from "../state/editor";
import classes from "./Palette.module.css";
import { type PaletteDrag, usePaletteDrag } from "./usePaletteDrag";

function DragGhost({ drag: { kind, pointer, placement, refusal } }: { drag: PaletteDrag }) {
  const flow = useEditorState((state) => state.flow);
  return (
    <Portal>
      <div className={classes.ghost} style={{ left: pointer.x, top: pointer.y }}>
        <KindIcon kind={kind.name} />
        <div>
          <Text fw={600}>{kind.title}</Text>
          <Text size="xs" c={refusal ? "var(--app-danger)" : "dimmed"}>
            {refusal ?? (placement ? describePlacement(flow, placement) : "Drop it on the canvas")}
          </Text>
        </div>
      </div>
    </Portal>
  );
}

function Entry({ kind, onPick }: { kind: Kind; onPick: () => void }) {
  const { drag, handlers } = usePaletteDrag(kind, onPick);
  return (
    <>
      <Tooltip
        label={kind.description}
        position="right"
        multiline
        maw={260}
        openDelay={600}
        disabled={!!drag}
      >
        <UnstyledButton className={classes.entry} {...handlers}>
          <KindIcon kind={kind.name} />
          {kind.title}
        </UnstyledButton>
      </Tooltip>
      {drag && <DragGhost drag={drag} />}
    </>
  );
}

export function Palette() {
  const editor = useEditor();
  const [search, setSearch] = useState("");
  const found = matching(offeredKinds(editor), search).map(({ kind }) => kind);

  function add(kind: Kind) {
    addNearSelection(editor, kind);
    setSearch("");
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.key === "Enter" && search && found[0]) add(found[0]);
    else if (event.key === "Escape") setSearch("");
    else return;
    event.currentTarget.blur();
  }

  return (
    <nav className={classes.palette} aria-label="Steps">
      <TextInput
        aria-label="Add a step"
        placeholder="Add a step"
        leftSection={<Search size={15} />}
        rightSection={<Kbd size="xs">/</Kbd>}
        rightSectionPointerEvents="none"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {[...new Set(found.map((kind) => kind.group))].map((group) => (
        <section key={group}>
          <h2 className={classes.group}>{group}</h2>
          {found
            .filter((kind) => kind.group === group)
            .map((kind) => (
              <Entry key={kind.name} kind={kind} onPick={() => add(kind)} />
            ))}
        </section>
      ))}
      {!found.length && (
        <Text size="sm" c="dimmed" mt="md">
          No step matches “{search}”.
        </Text>
      )}
    </nav>
  );
}
