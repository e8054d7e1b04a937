import { Button, NativeSelect, Text } from "@mantine/core";
import { useCallback, useEffect, useRef, useState } from "react";
import { asText, type Json } from "../../../api/json";
import { findNode } from "../../document/model";
import { isListRead, setPaging } from "../../document/pagedBody";
import { AddButton, TextButton } from "../../forms/controls";
import forms from "../../forms/forms.module.css";
import { useForgetTyped } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { useEditor, useEditorState } from "../../state/editor";
import { useFullScope } from "../useScope";
import { Guided } from "./Guided";
import classes from "./PagingWidget.module.css";
import { firstWay, isTried, lacksLinkHeader, listsIn, type Way, waysIn } from "./paging";
import { NumberWidget, StringWidget } from "./plain";

const SETTINGS = ["page_items", "next_page", "page_parameter", "max_pages"];
const ABSENT = <span className={classes.absent} />;

function usePaging({ place: { node } }: WidgetProps) {
  const { store, kinds } = useEditor();
  const config = useEditorState(({ flow }) => findNode(flow, node)?.config) ?? {};
  return {
    config,
    isPaged: SETTINGS.some((name) => (config[name] ?? null) !== null),
    set: (changes: Record<string, Json | undefined>) =>
      store.edit((flow) => setPaging(flow, kinds, node, changes)),
    isRead: (list: string) => isListRead(store.state.getState().flow, kinds, node, list),
  };
}

const settingsOf = (way: Way | undefined) => ({ next_page: way?.next, page_parameter: way?.parameter });

/** One quiet button, until a tried reply seems to have further pages or the step follows them. */
function PageItems(props: WidgetProps) {
  const { field, place, value, names, onType } = props;
  const { config, isPaged, set, isRead } = usePaging(props);
  const forgetTyped = useForgetTyped();
  const [isOpen, setOpen] = useState(false);
  const select = useRef<HTMLSelectElement>(null);
  // The button that had the focus has gone.
  useEffect(() => {
    if (isOpen) select.current?.focus();
  }, [isOpen]);
  const isNews = useRef(false);
  if (names.some(({ expression }) => expression === "page") && !isTried(names)) isNews.current = true;
  // The result of a trial covers this end of the form.
  const reveal = useCallback((offer: HTMLElement | null) => {
    if (offer && isNews.current) offer.scrollIntoView({ block: "center" });
    if (offer) isNews.current = false;
  }, []);
  const lists = listsIn(names);
  const likely = waysIn(names).find(({ isLikely }) => isLikely);
  const begin = (list: string) => set({ page_items: list, ...settingsOf(firstWay(names)) });

  function open() {
    setOpen(true);
    const list = lists.find((each) => isRead(each.value)) ?? lists[0];
    if (list) begin(list.value);
  }

  /** Emptying the expression must not take its field away. */
  function type(text: Json | undefined) {
    setOpen(true);
    onType(text);
  }

  function stop() {
    setOpen(false);
    for (const name of SETTINGS) forgetTyped({ node: place.node, field: name });
    set(Object.fromEntries(SETTINGS.map((name) => [name, undefined])));
  }

  if (!isPaged && !isOpen) {
    if (config.read_as === "page" || config.read_as === "file") return ABSENT;
    if (!likely || !lists.length) return <AddButton onClick={open}>Follow pages</AddButton>;
    return (
      <div ref={reveal} className={forms.offer}>
        <Text size="sm">There may be more pages.</Text>
        <Button size="compact-sm" flex="none" className={forms.editing} onClick={open}>
          Follow pages
        </Button>
      </div>
    );
  }
  const chosen = asText(value);
  const hint = isTried(names) ? "The reply holds no list" : "Try the step, to choose from its reply";
  const offered = chosen ? lists : [{ value: "", label: lists.length ? "Choose a list" : hint }, ...lists];
  return (
    <>
      <Guided
        {...props}
        onType={type}
        isGuidable={lists.some((list) => list.value === chosen)}
        guideLabel="Choose a list"
      >
        <NativeSelect
          ref={select}
          aria-label={field.title}
          data={offered}
          value={chosen}
          onChange={({ target }) => (isPaged ? set({ page_items: target.value }) : begin(target.value))}
        />
      </Guided>
      <div className={classes.stop}>
        <TextButton onClick={stop}>Stop following pages</TextButton>
      </div>
    </>
  );
}

function NextPage(props: WidgetProps) {
  const { field, value, names } = props;
  const { isPaged, set } = usePaging(props);
  const select = useRef<HTMLSelectElement>(null);
  const wasPaged = useRef(isPaged);
  // The way that was chosen for the user is a guess, which they must see.
  useEffect(() => {
    if (isPaged && !wasPaged.current) select.current?.scrollIntoView({ block: "center" });
    wasPaged.current = isPaged;
  }, [isPaged]);
  if (!isPaged) return ABSENT;
  const [ways, chosen] = [waysIn(names), asText(value)];
  const options = ways.map(({ next = "", label }) => ({ value: next, label }));
  const isOffered = options.some((option) => option.value === chosen);
  const described = isOffered ? { ...field, description: undefined } : field;
  return (
    <Guided {...props} field={described} isGuidable={isOffered} guideLabel="Choose from the reply">
      <NativeSelect
        ref={select}
        aria-label={field.title}
        data={options}
        value={chosen}
        onChange={({ target }) => set(settingsOf(ways.find(({ next = "" }) => next === target.value)))}
      />
      {!chosen && lacksLinkHeader(names) && (
        <Text size="xs" role="status" className={classes.warning}>
          The tried reply has no Link header, so only this page will be read.
        </Text>
      )}
    </Guided>
  );
}

/** Shown unless the next page is known to be a link. */
function PageParameter(props: WidgetProps) {
  const next = asText(usePaging(props).config.next_page);
  const names = useFullScope(props.place.node)?.own.next_page ?? [];
  const way = waysIn(names).find((each) => (each.next ?? "") === next);
  const isNeeded = way ? way.parameter !== undefined : !next.includes("?");
  return isNeeded || props.value !== undefined ? <StringWidget {...props} /> : ABSENT;
}

function MostPages(props: WidgetProps) {
  return usePaging(props).isPaged ? <NumberWidget {...props} /> : ABSENT;
}

const PARTS = {
  page_items: PageItems,
  next_page: NextPage,
  page_parameter: PageParameter,
  max_pages: MostPages,
};

/** The four settings by which an HTTP step follows pages. */
export function PagingWidget(props: WidgetProps) {
  const Part = PARTS[props.field.name as keyof typeof PARTS];
  return <Part {...props} />;
}
