import { Button, Group, Kbd } from "@mantine/core";
import { Inbox, List } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "react-router";
import type { Reply } from "../api/asks";
import type { Ask } from "../api/types";
import { draftsOf } from "../asks/drafts";
import { useOutbox } from "../asks/outbox";
import { useRoles } from "../shell/workspaces";
import { EmptyState } from "../ui/EmptyState";
import { Loading } from "../ui/Loading";
import { BulkAnswerDialog } from "./answering/BulkAnswerDialog";
import { Question } from "./answering/Question";
import classes from "./Inbox.module.css";
import { InboxHeading } from "./InboxHeading";
import { filesOf } from "./Origin";
import { OutboxNotices, UndoBar } from "./OutboxNotices";
import { QueueList } from "./queue/QueueList";
import { useQueue, useSelection } from "./queue/useQueue";
import { undoLatest, useSendingOnLeaving } from "./undo";
import { useKeys } from "./useKeys";

function KeyHints({ ask }: { ask: Ask }) {
  const answering =
    ask.options.length > 0
      ? [
          [`1–${Math.min(9, ask.options.length)}`, "answer"],
          ["U", "undo"],
        ]
      : [
          ["Ctrl+Enter", ask.has_exits ? "approve" : "send"],
          ...(ask.has_exits ? [["Ctrl+Shift+Enter", "reject"]] : []),
          ["Ctrl+Z", "undo"],
          ["Esc", "leave the field, then:"],
        ];
  const hints = [
    ...answering,
    ["↑ ↓", "move"],
    ...(filesOf(ask).length > 0
      ? [
          ["N P", "page"],
          ["+ −", "zoom"],
        ]
      : []),
    ["X", "select"],
    ["A", "select all"],
    ["T", "answer together"],
  ];
  return (
    <Group className={classes.hints} gap="2px 16px" fz="xs" c="dimmed">
      {hints.map(([key, meaning]) => (
        <span key={key}>
          <Kbd size="xs">{key}</Kbd> {meaning}
        </span>
      ))}
    </Group>
  );
}

function NoQuestions({ run }: { run: string | undefined }) {
  const { answers, views } = useRoles();
  if (!answers) {
    return (
      <EmptyState icon={Inbox} title="Nothing to answer">
        Editors and reviewers answer the questions that flows ask. An editor can give you either role.
      </EmptyState>
    );
  }
  const back = run && views && (
    <Button component={Link} to={`/runs/${run}`}>
      Back to the run
    </Button>
  );
  return (
    <EmptyState
      icon={Inbox}
      title={run ? "Nothing to answer in this run" : "Nothing to answer"}
      actions={back}
    >
      When a run reaches an “Ask a person” step, its question appears here by itself. You can leave this page
      open.
    </EmptyState>
  );
}

export function OpenQuestions({ run, start }: { run: string | undefined; start: number }) {
  const queue = useQueue(run, start);
  const selection = useSelection(queue.asks);
  const drafts = draftsOf(useOutbox((state) => state.username));
  useSendingOnLeaving();
  const [browsing, setBrowsing] = useState(false);
  const [together, setTogether] = useState(false);
  // A phone has room for the list or the question, not both.
  const [listing, setListing] = useState(false);
  const { shown, count } = queue;

  function move(step: 1 | -1): void {
    setBrowsing(true);
    queue.move(step);
  }

  function answer(answers: [Ask, Reply][]): void {
    setBrowsing(false);
    setTogether(false);
    selection.remove(answers.map(([ask]) => ask));
    queue.answer(answers);
  }

  function show(ask: Ask): void {
    setBrowsing(false);
    setListing(false);
    queue.show(ask);
  }

  function undo(): void {
    const [first] = undoLatest();
    if (first) show(first);
  }

  const moves = { ArrowUp: () => move(-1), ArrowDown: () => move(1), k: () => move(-1), j: () => move(1) };
  useKeys(
    {
      ...moves,
      x: () => shown && selection.toggle(shown),
      u: undo,
      Undo: undo,
      a: selection.togglePage,
      t: () => setTogether(selection.selected.length > 0),
    },
    { repeating: Object.keys(moves) },
  );

  // By the whole page, so that the list keeps its width from one question to the next.
  const hasFiles = useMemo(() => queue.asks.some((ask) => filesOf(ask).length > 0), [queue.asks]);
  const empty = count === 0 && !shown;
  return (
    <>
      <InboxHeading count={count} sample={shown}>
        {!empty && (
          <Button
            className={classes.switch}
            variant="default"
            size="xs"
            leftSection={!listing && <List size={14} />}
            onClick={() => setListing(!listing)}
          >
            {listing ? "Question" : "List"}
          </Button>
        )}
      </InboxHeading>
      <div className={classes.notices}>
        <OutboxNotices error={queue.error} />
      </div>
      {empty ? (
        <NoQuestions run={run} />
      ) : (
        <div className={classes.columns} data-listing={listing || undefined}>
          <div className={classes.queue} data-narrow={hasFiles || undefined}>
            <QueueList
              queue={queue}
              selection={selection}
              onShow={show}
              onAnswerTogether={() => setTogether(true)}
            />
          </div>
          <div className={classes.detail}>
            {shown ? (
              <>
                <Question
                  key={shown.id}
                  ask={shown}
                  drafts={drafts}
                  browsing={browsing}
                  closed={queue.closed}
                  onMove={move}
                  onUndo={undo}
                  onAnswer={(reply) => answer([[shown, reply]])}
                />
                <KeyHints ask={shown} />
              </>
            ) : (
              <Loading />
            )}
          </div>
        </div>
      )}
      <UndoBar onUndo={undo} />
      {together && (
        <BulkAnswerDialog
          asks={selection.selected}
          drafts={drafts}
          onAnswer={answer}
          onClose={() => setTogether(false)}
        />
      )}
    </>
  );
}
