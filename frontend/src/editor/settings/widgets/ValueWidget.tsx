import { Text } from "@mantine/core";
import { useState } from "react";
import { isObject, type Json, sameJson, valueText, writeJson } from "../../../api/json";
import { readJson } from "../../../ui/typedValues";
import { findNode, getNode } from "../../document/model";
import { freeName, variableRefusal } from "../../document/renaming";
import { Setting, TextButton, TypedArea } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { type Place, useHasUnfinished } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { type Editor, useEditor, useEditorState } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { renameVariableAt } from "../../state/renames";
import { TemplateInput } from "../expressions/TemplateInput";
import { NamedRows, type RowNaming } from "./NamedRows";
import { spelledValue, typeName } from "./typedValue";

type ValueProps = WidgetProps & {
  /** For a child flow's inputs, which take text for a number or a boolean, but no number for text. */
  keepsScalars?: boolean;
};

type JsonInputProps = {
  label: string;
  place: Place;
  value: Json | undefined;
  onType: (value: Json | undefined) => void;
};

export function JsonInput({ label, place, value, onType }: JsonInputProps) {
  return (
    <TypedArea
      aria-label={`${label} as JSON`}
      className={classes.name}
      place={place}
      text={writeJson(value, 2)}
      read={readJson}
      onValue={onType}
    />
  );
}

/** Typed text that spells a value is that value, and the line below says so. */
function SpelledInput({ field, value, names, onChange, onType, keepsScalars }: ValueProps) {
  // As typed, since the value may be written differently: "1.50" is 1.5.
  const [typed, setTyped] = useState<{ text: string; value: Json }>();
  const text = typed && sameJson(typed.value, value) ? typed.text : valueText(value);
  const spelled = spelledValue(text);
  const isText = typeof value === "string";
  const [keepsText, setKeepsText] = useState(isText && spelled !== undefined);

  function store(next: string, asItIs: boolean, write: WidgetProps["onChange"]) {
    const read = asItIs ? undefined : spelledValue(next);
    const stored = read === undefined ? next : read;
    setTyped({ text: next, value: stored });
    write(stored);
  }
  function switchType() {
    setKeepsText(!isText);
    store(text, !isText, onChange);
  }
  const staysText = (next: string) => keepsText || (keepsScalars === true && !/^\s*[[{]/.test(next));
  return (
    <>
      <TemplateInput
        label={field.title}
        value={text}
        names={names}
        onChange={(next) => store(next, staysText(next), onType)}
      />
      {value !== undefined && spelled !== undefined && (
        <Text size="xs" c="dimmed">
          This is {typeName(value)}.{" "}
          <TextButton onClick={switchType}>
            {isText ? `Make it ${typeName(spelled)}` : "Keep it as text"}
          </TextButton>
        </Text>
      )}
    </>
  );
}

/** A template, or any JSON with templates in it. */
export function ValueWidget(props: ValueProps) {
  const { field, place, value, onType } = props;
  const [wantsJson, setWantsJson] = useState(isObject(value) || Array.isArray(value));
  const hasUnfinished = useHasUnfinished(place);
  const showsJson = wantsJson || hasUnfinished;
  const toggle = (
    <TextButton onClick={() => setWantsJson(!showsJson)}>{showsJson ? "Use text" : "Use JSON"}</TextButton>
  );
  return (
    <Setting {...field} aside={!hasUnfinished && toggle}>
      {showsJson ? (
        <JsonInput
          label={field.title}
          place={place}
          value={value}
          onType={(typed) => {
            setWantsJson(true);
            onType(typed);
          }}
        />
      ) : (
        <SpelledInput {...props} />
      )}
    </Setting>
  );
}

function variableNaming(editor: Editor, id: string): RowNaming {
  return {
    unused: () => freeName(currentFlow(editor), editor.kinds, "name"),
    refusal: (from, to) =>
      variableRefusal(currentFlow(editor), editor.kinds, getNode(currentFlow(editor), id), from, to),
    rename: (from, to) => renameVariableAt(editor, id, from, to),
  };
}

/** Rows of a name and its value. */
export function ValuesWidget(props: WidgetProps) {
  const { field, place, names } = props;
  const editor = useEditor();
  const kind = useEditorState(({ flow }) => findNode(flow, place.node)?.kind);
  return (
    <Setting {...field}>
      <NamedRows {...props} naming={kind === "set" ? variableNaming(editor, place.node) : undefined}>
        {(title, row) => (
          <ValueWidget
            {...row}
            field={{ ...field, title, description: undefined }}
            names={names}
            keepsScalars={kind === "subflow"}
          />
        )}
      </NamedRows>
    </Setting>
  );
}
