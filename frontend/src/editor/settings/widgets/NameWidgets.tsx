// Settings that give something a name, which other steps read.
import { asText } from "../../../api/json";
import { getNode } from "../../document/model";
import { ITEM } from "../../document/names";
import { elementRefusal, renameElement, variableRefusal } from "../../document/renaming";
import { Setting, TypedInput } from "../../forms/controls";
import type { WidgetProps } from "../../forms/widget";
import { useEditor } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { renameVariableAt } from "../../state/renames";
import { useItemColumns } from "../useScope";

type NameInputProps = WidgetProps & {
  refusal: (name: string) => string | undefined;
  onName: (name: string) => void;
};

function NameInput({ field, place, value, refusal, onName }: NameInputProps) {
  return (
    <Setting {...field}>
      <TypedInput
        aria-label={field.title}
        placeholder={asText(field.default)}
        place={place}
        text={asText(value)}
        read={(text) => ({
          value: text.trim(),
          refusal: text.trim() === value ? undefined : refusal(text.trim()),
        })}
        onValue={onName}
        onLeave
      />
    </Setting>
  );
}

export function ElementWidget(props: WidgetProps) {
  const editor = useEditor();
  const { node } = props.place;
  const isPlain = useItemColumns(node, true).length === 0;
  return (
    <NameInput
      {...props}
      refusal={(name) => elementRefusal(currentFlow(editor), editor.kinds, node, name || ITEM)}
      onName={(name) =>
        editor.store.edit((flow) => renameElement(flow, editor.kinds, node, name || ITEM, isPlain))
      }
    />
  );
}

export function OutputVariableWidget(props: WidgetProps) {
  const editor = useEditor();
  const { node } = props.place;
  const from = asText(props.value) || undefined;
  const refusal = (name: string) => {
    const flow = currentFlow(editor);
    return name ? variableRefusal(flow, editor.kinds, getNode(flow, node), from, name) : undefined;
  };
  const take = (name: string) =>
    from && name ? renameVariableAt(editor, node, from, name) : props.onChange(name || undefined);
  return <NameInput {...props} refusal={refusal} onName={take} />;
}
