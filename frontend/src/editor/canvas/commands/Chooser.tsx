import { useClickOutside } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type KeyboardEvent, useId, useLayoutEffect, useState } from "react";
import { createPortal } from "react-dom";
import { KindIcon } from "../../../ui/KindIcon";
import type { Point } from "../../document/model";
import { type Choice, type ChooserState, matching } from "../../state/chooser";
import { useDiagram } from "../../state/editor";
import { selectedIds } from "../../state/store";
import { nodeElement } from "../elements";
import classes from "./commands.module.css";

/** More than this are found by typing. */
const MOST_SHOWN = 60;
/** Between the list and the window's edge, or the place that it was opened at. */
const MARGIN = 12;

/** Leaves in sight the `+` where a step would be added. */
const EXIT_ROOM = 32;

function besideSelection(id: string | undefined): Point {
  const box = nodeElement(id)?.getBoundingClientRect();
  return box
    ? { x: box.right + EXIT_ROOM, y: box.top }
    : { x: window.innerWidth / 2, y: window.innerHeight / 4 };
}

function Option({
  choice: { icon: Icon, label, keys },
  ...props
}: {
  choice: Choice;
  id: string;
  isActive: boolean;
  onPick: () => void;
  onPoint: () => void;
}) {
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the search box keeps the focus, and takes the keys
    <div
      ref={(element) => void (props.isActive && element?.scrollIntoView({ block: "nearest" }))}
      id={props.id}
      className={classes.option}
      role="option"
      tabIndex={-1}
      aria-selected={props.isActive}
      onClick={props.onPick}
      onPointerMove={props.onPoint}
    >
      {typeof Icon === "string" ? <KindIcon kind={Icon} size={22} /> : <Icon size={16} />}
      <span>{label}</span>
      {keys && <kbd aria-hidden>{keys}</kbd>}
    </div>
  );
}

/** The canvas's one pop-up list: of steps to add, of actions, and of places to wire or move to. */
export function Chooser({ choosing: { title, prompt, choices, at } }: { choosing: ChooserState }) {
  const { store } = useDiagram();
  const [search, setSearch] = useState("");
  const [index, setIndex] = useState(0);
  const [opener] = useState(document.activeElement);
  const box = useClickOutside<HTMLDivElement>(() => store.choose(undefined), ["pointerdown", "wheel"]);
  const list = useId();
  const found = matching(choices, search).slice(0, MOST_SHOWN);
  const active = found[index];

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const { x, y } = at ?? besideSelection(selectedIds(store.state.getState()).at(-1));
    const within = (wanted: number, room: number) => `${Math.max(MARGIN, Math.min(wanted, room - MARGIN))}px`;
    element.style.left = within(x + MARGIN, window.innerWidth - element.offsetWidth);
    element.style.top = within(y + MARGIN, window.innerHeight - element.offsetHeight);
    element.querySelector("input")?.focus();
  }, [at, box, store]);

  function close(choice?: Choice) {
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    store.choose(undefined);
    choice?.pick();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setIndex((index + step + found.length) % found.length || 0);
    else if (event.key === "Escape" || event.key === "Tab") close();
    else if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    else if (active) close(active);
    event.preventDefault();
  }

  return createPortal(
    <div ref={box} className={classes.chooser} role="dialog" aria-label={title}>
      <div className={classes.title}>{title}</div>
      <label className={classes.search}>
        <Search size={15} />
        <input
          role="combobox"
          aria-label={prompt}
          aria-expanded={found.length > 0}
          aria-controls={list}
          aria-activedescendant={active && `${list}-${index}`}
          placeholder="Type to search"
          autoComplete="off"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value);
            setIndex(0);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div id={list} className={classes.options} role="listbox" aria-label={title} hidden={!active}>
        {found.map((choice, place) => (
          <Option
            key={choice.key}
            choice={choice}
            id={`${list}-${place}`}
            isActive={place === index}
            onPick={() => close(choice)}
            onPoint={() => setIndex(place)}
          />
        ))}
      </div>
      {(!active || active.hint) && (
        <p className={classes.hint}>{active?.hint ?? `Nothing matches “${search}”.`}</p>
      )}
    </div>,
    document.body,
  );
}
