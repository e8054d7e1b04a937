import { Badge, Button, Checkbox, Chip, Group, Text, UnstyledButton } from "@mantine/core";
import { useState } from "react";
import type { ListedDocument } from "../api/files";
import { DocumentViewer } from "../documents/DocumentViewer";
import { isFileValue } from "../documents/file";
import { Thumbnail } from "../documents/Thumbnail";
import { formatCount, formatPlural } from "../ui/format";
import { Pager } from "../ui/Pager";
import classes from "./DocumentList.module.css";

type State = ListedDocument["state"];

const PAGE_SIZE = 100;
const STATES: Record<State, { label: string; color: string; about?: string }> = {
  text: { label: "Text", color: "gray" },
  scan: { label: "Scan or photo", color: "blue", about: "A model reads it from its picture" },
  partly: { label: "Partly text", color: "yellow" },
  unreadable: { label: "Cannot be read", color: "red" },
};

interface RowProps {
  document: ListedDocument;
  isIn: boolean;
  isShown: boolean;
  onToggle: () => void;
  onShow?: () => void;
}

function Row({ document: { path, file, state, pages, note }, isIn, isShown, onToggle, onShow }: RowProps) {
  const { label, color, about } = STATES[state];
  const words = (
    <>
      <span className={classes.words}>
        <Text span size="sm" truncate title={path}>
          {path}
        </Text>
        <Text span size="xs" c="dimmed">
          {[pages && formatPlural(pages, "page"), note || about].filter(Boolean).join(" · ")}
        </Text>
      </span>
      <Badge color={isIn ? color : "gray"} flex="none">
        {isIn ? label : "Left out"}
      </Badge>
    </>
  );
  return (
    <li data-shown={isShown || undefined} data-out={!isIn || undefined}>
      <Checkbox size="xs" aria-label={`Use ${path}`} checked={isIn} onChange={onToggle} />
      {onShow ? (
        <UnstyledButton className={classes.entry} aria-pressed={isShown} onClick={onShow}>
          {isFileValue(file) && <Thumbnail file={file} />}
          {words}
        </UnstyledButton>
      ) : (
        <div className={classes.entry}>{words}</div>
      )}
    </li>
  );
}

interface Props {
  documents: ListedDocument[];
  leftOut: string[];
  onLeaveOut: (paths: string[]) => void;
  /** Leaves out the thumbnails and the viewer, for someone who may not open stored files. */
  namesOnly?: boolean;
}

/** Each file with its state, and the chosen one beside them. */
export function DocumentList({ documents, leftOut, onLeaveOut, namesOnly }: Props) {
  const [wanted, setWanted] = useState<State>();
  const [offset, setOffset] = useState(0);
  const [shownPath, show] = useState<string>();
  const out = new Set(leftOut);
  const inState = (state: State) => documents.filter((each) => each.state === state);
  const states = (Object.keys(STATES) as State[]).filter((state) => inState(state).length);
  const listed = wanted && states.includes(wanted) ? inState(wanted) : documents;
  const shown = namesOnly ? undefined : (listed.find(({ path }) => path === shownPath) ?? listed[0]);
  const setIn = (some: ListedDocument[], isIn: boolean) => {
    const paths = new Set(some.map(({ path }) => path));
    onLeaveOut([...leftOut.filter((path) => !paths.has(path)), ...(isIn ? [] : paths)]);
  };
  const listedIn = listed.filter(({ path }) => !out.has(path)).length;
  const unreadable = inState("unreadable").filter(({ path }) => !out.has(path));
  return (
    <div className={classes.documents} data-names-only={namesOnly}>
      <Group gap={6} className={classes.tools}>
        <Checkbox
          size="xs"
          mx={9}
          aria-label="Use all that are listed"
          checked={listedIn === listed.length}
          indeterminate={listedIn > 0 && listedIn < listed.length}
          onChange={() => setIn(listed, listedIn < listed.length)}
        />
        {states.map((state) => (
          <Chip
            key={state}
            size="xs"
            checked={wanted === state}
            onChange={(isOn) => setWanted(isOn ? state : undefined)}
          >
            {STATES[state].label}: {formatCount(inState(state).length)}
          </Chip>
        ))}
        {unreadable.length > 0 && unreadable.length < documents.length && (
          <Button size="compact-xs" variant="subtle" onClick={() => setIn(unreadable, false)}>
            Leave out what cannot be read
          </Button>
        )}
      </Group>
      <div className={classes.list}>
        <ul aria-label="Files" key={offset}>
          {listed.slice(offset, offset + PAGE_SIZE).map((each) => (
            <Row
              key={each.path}
              document={each}
              isIn={!out.has(each.path)}
              isShown={each === shown}
              onToggle={() => setIn([each], out.has(each.path))}
              onShow={namesOnly ? undefined : () => show(each.path)}
            />
          ))}
        </ul>
        <Pager count={listed.length} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
      </div>
      {shown && (
        <div className={classes.viewer}>
          {isFileValue(shown.file) && <DocumentViewer file={shown.file} />}
        </div>
      )}
    </div>
  );
}
