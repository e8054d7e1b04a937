import { useSearchParams } from "react-router";
import { parseInboxView } from "../asks/inboxView";
import { useOpenCount } from "../asks/outbox";
import { usePageTitle } from "../shell/Page";
import { TopBar } from "../shell/TopBar";
import { formatCount } from "../ui/format";
import { AnsweredQuestions } from "./AnsweredQuestions";
import classes from "./Inbox.module.css";
import { OpenQuestions } from "./OpenQuestions";

export function InboxPage() {
  const { run, answered, start } = parseInboxView(useSearchParams()[0]);
  const count = useOpenCount();
  usePageTitle(count ? `Inbox (${formatCount(count)})` : "Inbox");
  return (
    <div className={classes.page}>
      <TopBar />
      <main key={run} className={classes.main}>
        {answered ? <AnsweredQuestions run={run} /> : <OpenQuestions run={run} start={start} />}
      </main>
    </div>
  );
}
