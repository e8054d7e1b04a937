import { lazy } from "react";
import { OnDemand } from "../ui/OnDemand";

const Markdown = lazy(() => import("./Markdown"));

/** Only ever text: no tag, link or picture of the document's takes effect. */
export function TextPage({ text, isMarkdown }: { text: string; isMarkdown: boolean }) {
  if (!isMarkdown) return <p>{text}</p>;
  return (
    <OnDemand>
      <Markdown text={text} marks="outline" />
    </OnDemand>
  );
}
