import { Select } from "@mantine/core";
import type { Name } from "../../../api/types";
import { formatPlural } from "../../../ui/format";
import { soleExpression, template } from "../../document/expressions";
import { lacksFile } from "../../document/inputs";
import { findNode } from "../../document/model";
import { setSettings } from "../../document/settings";
import type { WidgetProps } from "../../forms/widget";
import { AttachButton } from "../../inputs/AttachButton";
import type { Linking } from "../../inputs/attach";
import { useEditor, useEditorState } from "../../state/editor";
import { Guided } from "./Guided";

const UNKNOWN_LENGTHS = { list: "a list", text: "if it holds a JSON list", any: "may be a list" };

/** Known lists first. A loop also takes a step's text that holds a JSON list, as models write it. */
function rank({ type, origin, length, sample }: Name): number {
  const isUntried = sample === null;
  const mayBeList = [
    type === "list" || length !== null,
    type === "any",
    type === "text" && origin === "step" && isUntried,
  ];
  return mayBeList.indexOf(true);
}

function optionOf({ expression, type, length }: Name) {
  const unknownLength = UNKNOWN_LENGTHS[type as keyof typeof UNKNOWN_LENGTHS];
  return {
    value: expression,
    label: `${expression} · ${length === null ? unknownLength : formatPlural(length, "item")}`,
  };
}

function useLackOfFile(): (name: string) => boolean {
  const flow = useEditorState((state) => state.flow);
  const attachments = useEditorState((state) => state.attachments);
  return (name) => lacksFile(flow, attachments, name);
}

/** For a list step: a file for the chosen input while that has none, and a lookup's second sheet. */
function Attaching({ place: { node, field }, chosen }: Pick<WidgetProps, "place"> & { chosen?: string }) {
  const { kinds } = useEditor();
  const isUnfilled = useLackOfFile();
  if (chosen !== undefined) return isUnfilled(chosen) && <AttachButton input={chosen} />;
  const link: Linking = (flow, input) => setSettings(flow, kinds, node, { [field]: template(input) });
  return <AttachButton link={field === "items" ? undefined : link} />;
}

/** Picks a list, for a loop or a list step. */
export function SourceWidget(props: WidgetProps) {
  const { field, place, value, names, onChange } = props;
  const kind = useEditorState(({ flow }) => findNode(flow, place.node)?.kind);
  const isUnfilled = useLackOfFile();
  const chosen = soleExpression(value);
  const lists = names
    .filter((name) => rank(name) >= 0)
    .toSorted((a, b) => rank(a) - rank(b))
    // A run gives an empty list to such an input if nothing reads it.
    .map((name) =>
      optionOf(name.length === 0 && isUnfilled(name.expression) ? { ...name, length: null } : name),
    );
  if (kind === "split") {
    // It also takes one text, such as a fetched page.
    const texts = names.filter(
      (name) => name.type === "text" && rank(name) < 0 && !/\.headers\b/.test(name.expression),
    );
    lists.push(...texts.map(({ expression }) => ({ value: expression, label: `${expression} · one text` })));
  }
  const isOffered = chosen === undefined || lists.some((option) => option.value === chosen);
  return (
    <Guided {...props} isGuidable={chosen !== undefined} guideLabel="Choose a list">
      <Select
        aria-label={field.title}
        placeholder="Choose a list"
        nothingFoundMessage="No earlier step makes a list"
        allowDeselect={false}
        data={isOffered ? lists : [...lists, chosen]}
        value={chosen ?? null}
        onChange={(expression) => expression && onChange(template(expression))}
      />
      {!(kind === "loop" && chosen) && <Attaching place={place} chosen={chosen} />}
    </Guided>
  );
}
