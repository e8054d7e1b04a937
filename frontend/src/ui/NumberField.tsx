import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";
import { type Bounds, readAmount, writeAmount } from "./typedNumber";

interface Props extends Bounds, Omit<TextInputProps, "defaultValue" | "value" | "onChange" | "min" | "max"> {
  defaultValue: number | null | undefined;
  onChange: (value: number | null) => void;
}

/**
 * Keeps every key that is typed, where Mantine's NumberInput drops some and so makes 15 of "1.5M".
 * While its text is refused, its form cannot be submitted.
 */
export function NumberField({ isWhole, min, max, defaultValue, onChange, error, ...input }: Props) {
  const bounds = { isWhole, min, max };
  const [text, setText] = useState(defaultValue == null ? "" : writeAmount(defaultValue, bounds));
  const [refusal, setRefusal] = useState("");
  return (
    <TextInput
      {...input}
      inputMode={isWhole ? "numeric" : "decimal"}
      autoComplete="off"
      value={text}
      error={refusal || error}
      onChange={({ target }) => {
        const reading = readAmount(target.value, bounds);
        target.setCustomValidity("refusal" in reading ? reading.refusal : "");
        setText(target.value);
        setRefusal("refusal" in reading ? reading.refusal : "");
        if ("value" in reading) onChange(reading.value);
      }}
    />
  );
}
