import { Textarea, type TextareaProps, TextInput, type TextInputProps } from "@mantine/core";
import { type TypedText, useTypedText } from "./typedText";

export function TypedInput<T>({
  place,
  text,
  read,
  onValue,
  onLeave,
  ...input
}: TypedText<T> & TextInputProps) {
  const typed = useTypedText({ place, text, read, onValue, onLeave });
  return (
    <TextInput
      autoComplete="off"
      spellCheck={false}
      {...input}
      {...typed}
      onKeyDown={(event) => event.key === "Enter" && typed.onBlur()}
    />
  );
}

export function TypedArea<T>({ place, text, read, onValue, ...input }: TypedText<T> & TextareaProps) {
  return (
    <Textarea
      autosize
      minRows={2}
      maxRows={14}
      spellCheck={false}
      {...input}
      {...useTypedText({ place, text, read, onValue })}
    />
  );
}
