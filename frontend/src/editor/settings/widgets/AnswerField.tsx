import { NativeSelect, TextInput, UnstyledButton } from "@mantine/core";
import { asObject, asText, type Json, type JsonObject, textsIn, withKey } from "../../../api/json";
import { fieldRefusal } from "../../document/renaming";
import { RemoveButton, TypedArea, TypedInput } from "../../forms/controls";
import shared from "../../forms/forms.module.css";
import { type Place, useForgetTyped, useHasUnfinished, within } from "../../forms/typedText";
import { useEditor } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { renameAnswerField } from "../../state/renames";
import classes from "./AnswerField.module.css";
import {
  ANSWER_TYPES,
  type AnswerType,
  answerType,
  describeAnswer,
  readAllowedValues,
  withAnswerType,
  writeAllowedValues,
} from "./answerFields";

const TYPE_OPTIONS = Object.entries(ANSWER_TYPES).map(([value, { label }]) => ({ value, label }));

type Props = {
  name: string;
  number: number;
  fields: JsonObject;
  place: Place;
  isOpen: boolean;
  isNew: boolean;
  onToggle: () => void;
  onChange: (fields: JsonObject) => void;
  onType: (fields: JsonObject) => void;
};

function Form({ name, number, fields, place, isNew, onChange, onType }: Props) {
  const editor = useEditor();
  const forgetTyped = useForgetTyped();
  const property = asObject(fields[name]);
  const type = answerType(property);
  const replaced = (next: Json) => ({ ...fields, [name]: next });
  return (
    <div className={classes.form}>
      <div className={shared.row}>
        <TypedInput
          flex={1}
          aria-label={`Name of field ${number}`}
          autoFocus={isNew}
          onFocus={(event) => isNew && event.target.select()}
          place={place}
          text={name}
          read={(next) => ({
            value: next,
            refusal: fieldRefusal(currentFlow(editor), editor.kinds, place.node, name, next),
          })}
          onValue={(next) => renameAnswerField(editor, place.node, name, next)}
          onLeave
        />
        <NativeSelect
          w={136}
          aria-label={`Type of field ${number}`}
          data={type ? TYPE_OPTIONS : [{ value: "", label: "Custom" }, ...TYPE_OPTIONS]}
          value={type ?? ""}
          onChange={(event) => onChange(replaced(withAnswerType(property, event.target.value as AnswerType)))}
        />
        <RemoveButton
          label={`Remove field ${name}`}
          onClick={() => {
            forgetTyped(place);
            onChange(withKey(fields, name, undefined));
          }}
        />
      </div>
      {type === "choice" && (
        <TypedArea
          minRows={1}
          maxRows={5}
          aria-label={`Allowed values of field ${number}`}
          placeholder="Values, with commas or one to a line"
          place={within(place, "values")}
          text={writeAllowedValues(textsIn(property.enum))}
          read={(text) => ({ value: readAllowedValues(text) })}
          onValue={(values) => onType(replaced({ ...property, enum: values }))}
        />
      )}
      <TextInput
        aria-label={`Description of field ${number}`}
        placeholder="What belongs in it (optional)"
        value={asText(property.description)}
        onChange={({ target }) =>
          onType(replaced(withKey(property, "description", target.value || undefined)))
        }
      />
    </div>
  );
}

/** One field of a model's answer: a line that opens into its form. */
export function AnswerField(props: Props) {
  const { name, fields, place, onToggle } = props;
  const isOpen = useHasUnfinished(place) || props.isOpen;
  return (
    <div className={classes.field}>
      <UnstyledButton className={classes.line} aria-expanded={isOpen} onClick={onToggle}>
        <b>{name}</b> <span>{describeAnswer(fields[name])}</span>
      </UnstyledButton>
      {isOpen && <Form {...props} />}
    </div>
  );
}
