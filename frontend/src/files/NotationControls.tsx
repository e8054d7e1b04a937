import { NativeSelect } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { FilePreview, ReadingOptions } from "../api/files";
import { NOTATIONS } from "./choices";
import classes from "./files.module.css";

type Props = {
  file: Pick<FilePreview, "notation" | "examples">;
  options: ReadingOptions;
  onChange: (options: ReadingOptions) => void;
};

const LABELS = { decimal: "Decimal sign", dates: "Dates" };

/** A setting is shown only if the meaning of some cell depends on it. */
export function NotationControls({ file: { notation, examples }, options, onChange }: Props) {
  if (!examples.length) return null;
  return (
    <fieldset className={classes.notation} aria-label="How numbers and dates are written">
      {examples.map(({ setting, cell, meaning }) => {
        // Where no cell shows it, the decimal sign is the point.
        const value = options[setting] ?? notation[setting] ?? (setting === "decimal" ? "point" : "unsure");
        return (
          <div key={setting}>
            <NativeSelect
              size="xs"
              label={LABELS[setting]}
              data={[...(value === "unsure" ? [{ value, label: "Choose…" }] : []), ...NOTATIONS[setting]]}
              value={value}
              onChange={({ target }) => onChange({ ...options, [setting]: target.value })}
            />
            {meaning === null && <TriangleAlert size={14} />}
            <span role="status">
              {meaning !== null
                ? `“${cell}” is ${meaning}.`
                : value === "unsure"
                  ? `“${cell}” can be read two ways. Choose one to compare or calculate with it.`
                  : `“${cell}” cannot be read this way.`}
            </span>
          </div>
        );
      })}
    </fieldset>
  );
}
