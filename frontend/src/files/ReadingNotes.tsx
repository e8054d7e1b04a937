import { Anchor } from "@mantine/core";
import { Info } from "lucide-react";
import type { FilePreview, ReadingOptions } from "../api/files";
import classes from "./files.module.css";

type Props = { notes: string[]; undos?: FilePreview["undos"]; onUndo?: (options: ReadingOptions) => void };

export function ReadingNotes({ notes, undos = [], onUndo }: Props) {
  if (!notes.length) return null;
  return (
    <ul className={classes.notes} aria-label="Notes on how it was read">
      {[...new Set(notes)].map((note) => {
        const undo = undos.find((each) => each.note === note);
        return (
          <li key={note}>
            <Info size={14} />
            <span>
              {undo?.fact ?? note}{" "}
              {undo && (
                <Anchor
                  component="button"
                  type="button"
                  inherit
                  underline="always"
                  onClick={() => onUndo?.(undo.options)}
                >
                  {undo.label}
                </Anchor>
              )}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
