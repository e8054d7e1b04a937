import { Checkbox, NativeSelect, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useState } from "react";
import { asObject, asText, type Json, type JsonObject, withKey } from "../../../api/json";
import type { Name } from "../../../api/types";
import { fieldRefusal } from "../../document/fieldRenaming";
import { fieldsOwner } from "../../document/keyRenaming";
import { AddButton, RemoveButton, TypedInput } from "../../forms/controls";
import shared from "../../forms/forms.module.css";
import { type Place, useForgetTyped, useHasUnfinishedWithin, within } from "../../forms/typedText";
import { unusedName } from "../../forms/widget";
import { useEditor } from "../../state/editor";
import { currentFlow } from "../../state/gestures";
import { renameAnswerField } from "../../state/renames";
import { useItemColumns } from "../useScope";
import { AllowedValues } from "./AllowedValues";
import classes from "./AnswerFieldList.module.css";
import {
  ANSWER_TYPES,
  type AnswerType,
  answerType,
  canBeEmpty,
  describeAnswer,
  mayBeEmpty,
  withAnswerType,
  withColumns,
  withEmpty,
} from "./answerFields";

const FIELD_TYPES = Object.entries(ANSWER_TYPES).map(([value, { label }]) => ({ value, label }));
const COLUMN_TYPES = FIELD_TYPES.filter(({ value }) => value !== "table");

const HINTS = {
  field: "Without fields, the answer is plain text. Each field becomes a column of the results.",
  column: "Name what each row of this table holds, such as the part and the price of an invoice's lines.",
};

type ListProps = {
  fields: JsonObject;
  /** The Table field whose columns these are, if any. */
  table?: string;
  place: Place;
  names: Name[];
  onChange: (fields: JsonObject) => void;
  onType: (fields: JsonObject) => void;
};

type Props = ListProps & {
  name: string;
  /** As in "field 2". */
  of: string;
  isOpen: boolean;
  isNew: boolean;
  onToggle: () => void;
};

function Form({ name, of, fields, table, place, names, isNew, onChange, onType }: Props) {
  const editor = useEditor();
  const itemColumns = useItemColumns(place.node);
  const forgetTyped = useForgetTyped();
  const property = asObject(fields[name]);
  const [owner, options] = [fieldsOwner(place.node, table), table === undefined ? FIELD_TYPES : COLUMN_TYPES];
  const type = options.find(({ value }) => value === answerType(property))?.value as AnswerType | undefined;
  const replaced = (next: Json) => ({ ...fields, [name]: next });
  const allowing = (allowed: Json) =>
    replaced(withEmpty({ ...property, enum: allowed }, mayBeEmpty(property)));
  return (
    <div className={classes.form}>
      <div className={shared.row}>
        <TypedInput
          flex={1}
          aria-label={`Name of ${of}`}
          autoFocus={isNew}
          onFocus={(event) => isNew && event.target.select()}
          place={place}
          text={name}
          read={(next) => ({
            value: next,
            refusal: fieldRefusal(currentFlow(editor), editor.kinds, owner, name, next),
          })}
          onValue={(next) => {
            // What was kept under the old name would have no place to be seen.
            forgetTyped(place);
            renameAnswerField(editor, owner, name, next, itemColumns);
          }}
          onLeave
        />
        <NativeSelect
          w={136}
          aria-label={`Type of ${of}`}
          data={type ? options : [{ value: "", label: "Custom" }, ...options]}
          value={type ?? ""}
          onChange={({ target }) => {
            forgetTyped(within(place, "columns"));
            onChange(replaced(withAnswerType(property, target.value as AnswerType)));
          }}
        />
        <RemoveButton
          label={`Remove ${table === undefined ? "field" : "column"} ${name}`}
          onClick={() => {
            forgetTyped(place);
            onChange(withKey(fields, name, undefined));
          }}
        />
      </div>
      {type === "choice" && (
        <AllowedValues
          of={of}
          place={within(place, "values")}
          names={names}
          allowed={property.enum}
          onChange={(allowed) => onChange(allowing(allowed))}
          onType={(allowed) => onType(allowing(allowed))}
        />
      )}
      <TextInput
        aria-label={`Description of ${of}`}
        placeholder={
          type === "table" ? "What each row stands for (optional)" : "What belongs in it (optional)"
        }
        value={asText(property.description)}
        onChange={({ target }) =>
          onType(replaced(withKey(property, "description", target.value || undefined)))
        }
      />
      {canBeEmpty(type) && (
        <Checkbox
          size="xs"
          mt={2}
          label="May be empty, so that the model need not make it up"
          checked={mayBeEmpty(property)}
          onChange={({ target }) => onChange(replaced(withEmpty(property, target.checked)))}
        />
      )}
      {type === "table" && (
        <AnswerFieldList
          fields={asObject(asObject(property.items).properties)}
          table={name}
          place={within(place, "columns")}
          names={names}
          onChange={(columns) => onChange(replaced(withColumns(property, columns)))}
          onType={(columns) => onType(replaced(withColumns(property, columns)))}
        />
      )}
    </div>
  );
}

/** A line that opens into its form. */
function AnswerField(props: Props) {
  const { name, fields, place, onToggle } = props;
  const isOpen = useHasUnfinishedWithin(place) || props.isOpen;
  return (
    <div className={classes.field}>
      <UnstyledButton className={classes.line} aria-expanded={isOpen} onClick={onToggle}>
        <b>{name}</b> <span>{describeAnswer(fields[name])}</span>
      </UnstyledButton>
      {isOpen && <Form {...props} />}
    </div>
  );
}

/** The fields of a model's answer, or the columns of a Table among them. */
export function AnswerFieldList(props: ListProps) {
  const { fields, table, place, onChange } = props;
  const [open, setOpen] = useState<{ index: number; isNew?: boolean }>();
  const keys = Object.keys(fields);
  const noun = table === undefined ? "field" : "column";
  function add(): void {
    // The lines of a document seldom all have every cell.
    const { schema } = ANSWER_TYPES.text;
    setOpen({ index: keys.length, isNew: true });
    onChange({ ...fields, [unusedName(noun, keys)]: withEmpty(schema, noun === "column") });
  }
  return (
    <>
      {keys.map((name, index) => (
        <AnswerField
          {...props}
          // biome-ignore lint/suspicious/noArrayIndexKey: a row must keep its focus while its name changes
          key={index}
          name={name}
          of={`${noun} ${index + 1}`}
          place={within(place, name)}
          isOpen={index === open?.index}
          isNew={index === open?.index && open.isNew === true}
          onToggle={() => setOpen(index === open?.index ? undefined : { index })}
          onChange={(next) => {
            if (Object.keys(next).length < keys.length) setOpen(undefined);
            onChange(next);
          }}
        />
      ))}
      {!keys.length && (
        <Text size="xs" c="dimmed">
          {HINTS[noun]}
        </Text>
      )}
      <AddButton onClick={add}>{`Add a ${noun}`}</AddButton>
    </>
  );
}
