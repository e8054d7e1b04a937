import { Button, Group, Input, NativeSelect, Radio, Stack, Textarea, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { flushSync } from "react-dom";
import { asObject, asText, type Json, type JsonObject, sameJson, withKey } from "../../api/json";
import { IconButton } from "../../ui/IconButton";
import classes from "./answering.module.css";
import { type FormField, valueIn } from "./formValues";

interface Props {
  field: FormField;
  label: string;
  /** An entry of a list has its label for screen readers alone. */
  isEntry?: boolean;
  value: Json | undefined;
  error?: string;
  onChange: (value: Json) => void;
}

const EMPTY = "";
const UNFIT = "unfit";
const LONGEST_NARROW_CHOICE = 12;

function isWide(field: FormField): boolean {
  if (field.type === "choice")
    return field.choices.some((each) => asText(each).length > LONGEST_NARROW_CHOICE);
  return !["date", "number", "boolean"].includes(field.type);
}

function framing({ field, label, isEntry, error }: Props) {
  return isEntry
    ? { "aria-label": label, flex: 1 }
    : {
        label,
        description: field.description,
        error,
        className: isWide(field) ? classes.wide : undefined,
      };
}

function Choice(props: Props & { choices: Json[] }) {
  const { field, choices, value = null, onChange } = props;
  const index = choices.findIndex((choice) => sameJson(choice, value));
  const isUnfit = index < 0 && value !== null;
  const mayBeLeft = field.mayBeEmpty || !field.isRequired;
  const options = [
    ...(isUnfit ? [{ value: UNFIT, label: `${asText(value)} (not a choice)`, disabled: true }] : []),
    ...(mayBeLeft || value === null
      ? [{ value: EMPTY, label: mayBeLeft ? "(empty)" : "Choose…", disabled: !mayBeLeft }]
      : []),
    ...choices.map((choice, position) => ({ value: String(position), label: asText(choice) })),
  ];
  return (
    <NativeSelect
      {...framing(props)}
      classNames={{ input: classes.field }}
      data={options}
      value={isUnfit ? UNFIT : index < 0 ? EMPTY : String(index)}
      onChange={({ target }) =>
        onChange(target.value === EMPTY ? null : (choices[Number(target.value)] ?? null))
      }
    />
  );
}

function YesOrNo(props: Props) {
  const { field, value = null, error, onChange } = props;
  const options: [string, Json][] = [
    ["Yes", true],
    ["No", false],
  ];
  if (field.mayBeEmpty || !field.isRequired) options.push(["Empty", null]);
  return (
    <Radio.Group
      {...framing(props)}
      value={options.find(([, each]) => each === value)?.[0] ?? null}
      onChange={(chosen) => onChange(options.find(([label]) => label === chosen)?.[1] ?? null)}
    >
      <Group gap="md" my={4}>
        {options.map(([label]) => (
          <Radio key={label} value={label} label={label} aria-invalid={error ? true : undefined} />
        ))}
      </Group>
    </Radio.Group>
  );
}

function Several({ children, ...props }: Props & { children: ReactNode }) {
  const id = useId();
  const naming = props.isEntry ? {} : { "aria-labelledby": `${id}-label` };
  return (
    <Input.Wrapper
      {...framing(props)}
      {...naming}
      id={id}
      role="group"
      labelElement="div"
      inputWrapperOrder={["label", "description", "error", "input"]}
      data-unfit={props.error && true}
    >
      {children}
    </Input.Wrapper>
  );
}

function List(props: Props & { entry: FormField }) {
  const { entry, label, value, onChange } = props;
  const entries = Array.isArray(value) ? value : [];
  return (
    <Several {...props}>
      <Stack gap={6} my={4} align="flex-start">
        {entries.map((each, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an entry must keep its focus while it is typed in
          <div key={index} className={classes.entry}>
            <Control
              field={entry}
              label={`${label} ${index + 1}`}
              isEntry
              value={each}
              onChange={(next) => onChange(entries.with(index, next))}
            />
            <IconButton
              label={`Remove ${label} ${index + 1}`}
              Icon={X}
              onClick={() => onChange(entries.toSpliced(index, 1))}
            />
          </div>
        ))}
        <Button
          size="compact-xs"
          variant="subtle"
          leftSection={<Plus size={14} />}
          onClick={({ currentTarget }) => {
            flushSync(() => onChange([...entries, entry.type === "group" ? {} : null]));
            currentTarget.previousElementSibling?.querySelector<HTMLElement>(CONTROLS)?.focus();
          }}
        >
          Add to {label}
        </Button>
      </Stack>
    </Several>
  );
}

function Control(props: Props) {
  const { field, value, onChange } = props;
  if (field.type === "choice") return <Choice {...props} choices={field.choices} />;
  if (field.type === "boolean") return <YesOrNo {...props} />;
  if (field.type === "list") return <List {...props} entry={field.entry} />;
  if (field.type === "group")
    return (
      <Several {...props}>
        <div className={classes.group}>
          <FormFields form={field} values={asObject(value)} onChange={onChange} />
        </div>
      </Several>
    );
  const keepsBlank = field.type === "text" && field.isRequired && !field.mayBeEmpty;
  const typing = {
    ...framing(props),
    classNames: { input: classes.field },
    value: asText(value),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(target.value || (keepsBlank ? "" : null)),
  };
  // A browser's own number and date fields would show a suggestion that is none as empty.
  if (field.type === "number") return <TextInput {...typing} inputMode="decimal" autoComplete="off" />;
  if (field.type === "date") return <TextInput {...typing} placeholder="YYYY-MM-DD" autoComplete="off" />;
  return <Textarea {...typing} autosize placeholder={field.type === "json" ? "JSON" : undefined} />;
}

export const CONTROLS = "textarea, select, input";

interface FieldsProps {
  form: FormField;
  values: JsonObject;
  faults?: Record<string, string>;
  onChange: (values: JsonObject, name: string) => void;
}

export function FormFields({ form, values, faults, onChange }: FieldsProps) {
  return (form.type === "group" ? form.fields : []).map(([name, field]) => (
    <Control
      key={name}
      field={field}
      label={name}
      value={valueIn(values, name)}
      error={asText(valueIn(faults, name)) || undefined}
      onChange={(value) => onChange(withKey(values, name, value), name)}
    />
  ));
}
