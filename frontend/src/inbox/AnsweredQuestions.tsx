import { Badge, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { useState } from "react";
import type { Ask } from "../api/types";
import { asksQuery, PAGE_SIZE } from "../asks/queries";
import { partsOfAnswer } from "../asks/replies";
import { QuestionContext } from "../documents/contexts";
import { EmptyState } from "../ui/EmptyState";
import { Loading } from "../ui/Loading";
import { Pager } from "../ui/Pager";
import { TimeAgo } from "../ui/TimeAgo";
import { Value } from "../values/Value";
import classes from "./Inbox.module.css";
import { InboxHeading } from "./InboxHeading";
import { filesOf, itemPreview, Origin } from "./Origin";
import { OutboxNotices } from "./OutboxNotices";

function Answer({ ask }: { ask: Ask }) {
  const { decision, given } = partsOfAnswer(ask);
  if (!decision) return <Value value={given} />;
  return (
    <Stack gap={6} miw={0}>
      <Badge color={decision === "rejected" ? "red" : "green"}>
        {decision === "rejected" ? "Rejected" : "Approved"}
      </Badge>
      {Boolean(given) && <Value value={given} />}
    </Stack>
  );
}

export function AnsweredQuestions({ run }: { run: string | undefined }) {
  const [offset, setOffset] = useState(0);
  const { data, error, isPending } = useQuery({
    ...asksQuery({ status: "answered", run, offset, limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <InboxHeading count={data?.count} sample={data?.results[0]} />
      <div className={classes.notices}>
        <OutboxNotices error={error} />
      </div>
      {isPending && <Loading />}
      {data?.count === 0 && (
        <EmptyState icon={CheckCheck} title="No answers yet">
          Every answer is kept here, with who gave it and when.
        </EmptyState>
      )}
      {data && data.count > 0 && (
        <>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and for a reviewer holds no link to focus */}
          <ul key={offset} className={classes.answers} aria-label="Answered questions" tabIndex={0}>
            {data.results.map((ask) => (
              <li key={ask.id}>
                <div>
                  <Text size="sm" fw={500} lineClamp={2}>
                    {ask.question}
                  </Text>
                  <Text size="xs" c="dimmed" truncate>
                    <Origin ask={ask} />
                    {itemPreview(ask) && ` · ${itemPreview(ask)}`}
                  </Text>
                  <QuestionContext value={ask.id}>
                    {filesOf(ask).length > 0 && <Value value={filesOf(ask)} />}
                  </QuestionContext>
                </div>
                <Answer ask={ask} />
                <Text size="sm" c="dimmed">
                  {ask.answered_by}
                  {ask.answered_by && " · "}
                  {ask.answered_at && <TimeAgo time={ask.answered_at} />}
                </Text>
              </li>
            ))}
          </ul>
          <Pager count={data.count} size={PAGE_SIZE} offset={offset} onChange={setOffset} />
        </>
      )}
    </>
  );
}
