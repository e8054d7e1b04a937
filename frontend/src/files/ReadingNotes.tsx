import { Info } from "lucide-react";
import classes from "./files.module.css";

export function ReadingNotes({ notes }: { notes: string[] }) {
  if (!notes.length) return null;
  return (
    <ul className={classes.notes} aria-label="Notes on how it was read">
      {[...new Set(notes)].map((note) => (
        <li key={note}>
          <Info size={14} />
          {note}
        </li>
      ))}
    </ul>
  );
}
