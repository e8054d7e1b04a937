import { Button } from "@mantine/core";
import { List } from "lucide-react";
import { useState } from "react";
import type { Ask } from "../api/types";
import { Loading } from "../ui/Loading";
import { draftsOf } from "./answering/drafts";
import { Question } from "./answering/Question";
import { TogetherDialog } from "./answering/TogetherDialog";
import classes from "./Inbox.module.css";
import { InboxHeading } from "./InboxHeading";
import { KeyHints } from "./KeyHints";
import { NoQuestions } from "./NoQuestions";
import { OutboxNotices } from "./outbox/OutboxNotices";
import { useOutbox } from "./outbox/outbox";
import { UndoBar } from "./outbox/UndoBar";
import { takeBack, useSendingOnLeaving } from "./outbox/undoing";
import { QueueList } from "./queue/QueueList";
import { useQueue } from "./queue/useQueue";
import { useSelection } from "./queue/useSelection";
import { useKeys } from "./useKeys";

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

  function answer(answers: [Ask, string][]): void {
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
    const [first] = takeBack();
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
          <div className={classes.queue}>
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
                  onAnswer={(text) => answer([[shown, text]])}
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
        <TogetherDialog
          asks={selection.selected}
          drafts={drafts}
          onAnswer={answer}
          onClose={() => setTogether(false)}
        />
      )}
    </>
  );
}
