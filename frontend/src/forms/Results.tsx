import { Button, Checkbox, Group, Text, Title } from "@mantine/core";
import { Download } from "lucide-react";
import { lazy, useState } from "react";
import { formatCount, formatPlural } from "../ui/format";
import { OnDemand } from "../ui/OnDemand";
import { announce } from "../values/formats";
import { isMarkdown } from "../values/markdown";
import classes from "./forms.module.css";
import { Notice } from "./Notices";
import { downloadAddress, type FormRun } from "./requests";

const Markdown = lazy(() => import("../documents/Markdown"));

type Offer = FormRun["downloads"][number];

const FORMATS: Record<Offer["formats"][number], string> = {
  xlsx: "XLSX",
  csv: "CSV",
  md: "text",
  zip: "zip",
};

type Props = { form: string; run: FormRun };

function Downloads({ form, run, offer }: Props & { offer: Offer }) {
  const [onlyNew, setOnlyNew] = useState(false);
  const isWhole = run.status === "succeeded";
  const isMain = offer === run.downloads[0];
  const added = offer.has_new_rows ? run.new_rows : null;
  const hasChoice = !!added?.new && added.unchanged > 0;
  return (
    <fieldset className={classes.download} aria-label={offer.label}>
      {run.downloads.length > 1 && <Text fw={500}>{offer.label}</Text>}
      {hasChoice && (
        <Checkbox
          label={`Only the ${formatPlural(added.new, "new row")}`}
          checked={onlyNew}
          onChange={({ target }) => setOnlyNew(target.checked)}
        />
      )}
      <Group gap="xs" className={classes.actions}>
        {offer.formats.map((format, at) => (
          <Button
            key={format}
            component="a"
            download
            href={downloadAddress(form, run.id, offer.key, format, hasChoice && onlyNew)}
            size={isMain ? "md" : "sm"}
            variant={isWhole && isMain && at === 0 ? "filled" : "default"}
            leftSection={at === 0 && <Download size={16} />}
            onClick={() => announce(run.progress?.total)}
          >
            Download {!isWhole && "incomplete "}
            {FORMATS[format]}
          </Button>
        ))}
      </Group>
    </fieldset>
  );
}

function shortfall({ progress, failures }: FormRun): string {
  const lacking = progress ? progress.total - progress.done : 0;
  return lacking > 0 && progress
    ? `It lacks the results for ${formatCount(lacking)} of ${formatPlural(progress.total, failures[0]?.noun ?? "row")}.`
    : "Not everything was done, so something may be missing from it.";
}

/** A run's answer and its downloads. Those of a run that has not succeeded say that they are incomplete. */
export function Results({ form, run }: Props) {
  const { answer, downloads, status } = run;
  if (answer === null && !downloads.length) return null;
  return (
    <section className={classes.foot} aria-label="Result">
      {status === "succeeded" ? (
        <Title order={2}>Your result</Title>
      ) : (
        <Notice title="This result is incomplete">{shortfall(run)}</Notice>
      )}
      {answer !== null && (
        <div className={classes.answer}>
          {isMarkdown(answer) ? (
            <OnDemand fallback={answer}>
              <Markdown text={answer} />
            </OnDemand>
          ) : (
            answer
          )}
        </div>
      )}
      {downloads.map((offer) => (
        <Downloads key={offer.key} form={form} run={run} offer={offer} />
      ))}
    </section>
  );
}
