import { Textarea, type TextareaProps } from "@mantine/core";
import { writeJson } from "../api/json";
import type { FlowInput, Trigger } from "../api/triggers";
import { readInputValue } from "../ui/typedValues";

export type Typed = ReadonlyMap<string, string>;

export function typedOf(values: Trigger["inputs"], inputs: FlowInput[]): Typed {
  const given = inputs.filter(({ name }) => Object.hasOwn(values, name));
  return new Map(
    given.map(({ name, type }) => [name, type === "text" ? String(values[name]) : writeJson(values[name])]),
  );
}

/** The values of the fields that are filled in, or none while one of them cannot be read. */
export function valuesOf(typed: Typed, inputs: FlowInput[]): Trigger["inputs"] | undefined {
  const filled = inputs.filter(({ name }) => typed.get(name));
  const read = filled.flatMap(({ name, type }) => {
    const reading = readInputValue(type, typed.get(name) ?? "");
    return "value" in reading ? [[name, reading.value]] : [];
  });
  return read.length === filled.length ? Object.fromEntries(read) : undefined;
}

function whenEmpty({ file, has_default }: FlowInput, kind: Trigger["kind"]): string | undefined {
  if (kind === "webhook") return has_default ? "The caller’s, or the default" : "The caller gives it";
  if (file) return `The rows of ${file}`;
  return has_default ? "The default" : undefined;
}

interface Typing {
  typed: Typed;
  showsRefusals: boolean;
  onChange: (typed: Typed) => void;
}

type FieldProps = Typing & { input: FlowInput } & Omit<TextareaProps, "onChange">;

/** It must be filled in, unless a `placeholder` says what stands for it. */
export function InputField({ input, typed, showsRefusals, onChange, placeholder, ...look }: FieldProps) {
  const text = typed.get(input.name) ?? "";
  return (
    <Textarea
      {...look}
      autosize
      maxRows={6}
      required={!placeholder}
      withAsterisk={false}
      placeholder={
        placeholder ?? (input.type === "list" ? '["a", "b"]' : look.label ? undefined : "Its value")
      }
      value={text}
      error={showsRefusals && text && readInputValue(input.type, text).refusal}
      onChange={({ target }) => onChange(new Map(typed).set(input.name, target.value))}
    />
  );
}

/** Those of a webhook or a schedule. */
export function InputFields({
  kind,
  inputs,
  ...typing
}: Typing & { kind: Trigger["kind"]; inputs: FlowInput[] }) {
  return inputs.map((input) => (
    <InputField
      key={input.name}
      label={`Input: ${input.name}`}
      description={
        kind === "schedule" &&
        input.file &&
        !typing.typed.get(input.name) &&
        "Its rows change only when you attach a newer file."
      }
      placeholder={whenEmpty(input, kind)}
      input={input}
      {...typing}
    />
  ));
}
