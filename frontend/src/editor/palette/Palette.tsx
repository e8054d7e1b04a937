import { Kbd, Text, TextInput, Tooltip, UnstyledButton } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import type { Kind } from "../../api/types";
import { KindIcon } from "../../ui/KindIcon";
import { landingBySelection } from "../document/landing";
import { findNode } from "../document/model";
import { newNode } from "../document/nodes";
import { useEditor } from "../state/editor";
import { addStep } from "../state/gestures";
import { DragGhost } from "./DragGhost";
import classes from "./Palette.module.css";
import { usePaletteDrag } from "./usePaletteDrag";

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

/** Kinds whose title matches; failing that, those whose description does. */
function matching(kinds: Kind[], search: string): Kind[] {
  const has = (text: string) => text.toLowerCase().includes(search.trim().toLowerCase());
  const byTitle = kinds.filter((kind) => has(kind.title) || has(kind.name));
  return byTitle.length ? byTitle : kinds.filter((kind) => has(kind.description));
}

export function Palette() {
  const editor = useEditor();
  const [search, setSearch] = useState("");
  const searchBox = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => searchBox.current?.focus()]]);
  const found = matching(
    editor.catalogue.kinds.filter((kind) => kind.group),
    search,
  );

  function add(kind: Kind) {
    const { flow, selection } = editor.store.state.getState();
    const node = newNode(flow, kind);
    addStep(editor, node, landingBySelection(flow, editor.kinds, node, findNode(flow, selection?.node)));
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
        ref={searchBox}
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
