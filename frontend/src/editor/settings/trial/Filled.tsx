import { Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { StepPreview } from "../../../api/trials";
import type { Field } from "../fields";
import classes from "./trial.module.css";

type Setting = StepPreview["settings"][number];

function Part({ kind, text, note }: Setting["parts"][number]) {
  if (kind === "written") return text;
  return (
    <span className={classes.part} data-kind={kind}>
      {kind === "error" && <CircleAlert size={12} className={classes.icon} role="img" aria-label="Error" />}
      {kind === "unknown" ? `${text}: ${note}` : text || <i>empty</i>}
    </span>
  );
}

/** The settings that hold expressions, as the chosen item fills them in. */
export function Filled({ settings, fields }: { settings: Setting[]; fields: Field[] }) {
  const fieldOf = ({ name }: Setting) => fields.find((field) => field.name === name);
  const needsTitle = (setting: Setting) =>
    settings.length > 1 || setting.key || fieldOf(setting)?.widget !== "text";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className={`${classes.filled} mantine-focus-auto`} aria-label="Preview" tabIndex={0}>
      {settings.map((setting) => (
        <div key={`${setting.name}/${setting.key}`}>
          {needsTitle(setting) && (
            <Text size="xs" fw={600}>
              {[fieldOf(setting)?.title, setting.key].filter(Boolean).join(" · ")}
            </Text>
          )}
          {setting.parts.map((part, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a part is nothing but its place in the text
            <Part key={index} {...part} />
          ))}
        </div>
      ))}
    </section>
  );
}
