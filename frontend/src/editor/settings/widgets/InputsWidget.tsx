import { NativeSelect, Text } from "@mantine/core";
import { asText, type JsonObject, withKey } from "../../../api/json";
import { readInputValue } from "../../../ui/typedValues";
import { inputsOf, setInput } from "../../document/inputs";
import { freshName } from "../../document/names";
import { inputRefusal, renameVariable } from "../../document/renaming";
import { AddButton, RemoveButton, Setting, TypedArea, TypedInput } from "../../forms/controls";
import classes from "../../forms/forms.module.css";
import { type Place, useForgetTyped, within } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { AttachButton } from "../../inputs/AttachButton";
import { AttachedFile } from "../../inputs/AttachedFile";
import { withFile } from "../../inputs/attach";
import { useEditor, useEditorState } from "../../state/editor";

const INPUT_TYPES = [
  { value: "list", label: "List" },
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "object", label: "Object" },
  { value: "any", label: "Anything" },
];

type RowProps = { name: string; number: number; input: JsonObject; place: Place };

function InputRow({ name, number, input, place }: RowProps) {
  const { store, kinds } = useEditor();
  const flow = useEditorState((state) => state.flow);
  const forgetTyped = useForgetTyped();
  const isList = input.type === "list";
  const DefaultInput = isList || input.type === "object" ? TypedArea : TypedInput;
  const attachments = useEditorState((state) => state.attachments);
  const attachment = attachments.find((file) => isList && file.input === name);
  const replace = (next: JsonObject | undefined) => {
    forgetTyped(place);
    store.edit((current) => setInput(current, name, next));
  };
  const rename = (next: string) => {
    store.edit((current) => renameVariable(current, kinds, name, next), {
      attachments: withFile(attachments, next, attachment),
    });
  };
  return (
    <div className={classes.box}>
      <div className={classes.row}>
        <TypedInput
          flex={1}
          className={classes.name}
          aria-label={`Name of input ${number}`}
          place={place}
          text={name}
          read={(text) => ({ value: text, refusal: inputRefusal(flow, kinds, name, text) })}
          onValue={rename}
          onLeave
        />
        <NativeSelect
          w={112}
          aria-label={`Type of input ${number}`}
          data={INPUT_TYPES}
          value={asText(input.type)}
          disabled={!!attachment}
          onChange={(event) => replace({ ...input, type: event.target.value })}
        />
        <RemoveButton label={`Remove input ${name}`} onClick={() => replace(undefined)} />
      </div>
      {attachment && <AttachedFile attachment={attachment} />}
      {isList && <AttachButton input={name} isReplacing={!!attachment} />}
      {!attachment && (
        <DefaultInput
          aria-label={`Default of input ${number}`}
          placeholder={isList ? 'Or a default, such as ["a", "b"]' : "Default; leave empty to be asked"}
          place={within(place, "default")}
          text={asText(input.default)}
          read={(text) => (text ? readInputValue(input.type, text) : { value: undefined })}
          onValue={(value) =>
            store.edit((current) => setInput(current, name, withKey(input, "default", value)), {
              typing: place.field,
            })
          }
        />
      )}
    </div>
  );
}

export function InputsWidget({ field, place }: WidgetProps) {
  const { store } = useEditor();
  const inputs = Object.entries(inputsOf(useEditorState((state) => state.flow)));
  function add() {
    const { flow, attachments } = store.state.getState();
    const name = freshName(flow, "input");
    store.edit(() => setInput(flow, name, { type: "text" }), { attachments: withFile(attachments, name) });
  }
  return (
    <Setting title={field.title}>
      {!inputs.length && (
        <Text size="sm" c="dimmed">
          What the flow is given when it runs. Most flows begin with a sheet, and repeat some steps for each
          row.
        </Text>
      )}
      {inputs.map(([name, input], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its name changes
        <InputRow key={index} name={name} number={index + 1} input={input} place={within(place, name)} />
      ))}
      <AttachButton />
      <AddButton onClick={add}>Add an input</AddButton>
    </Setting>
  );
}
