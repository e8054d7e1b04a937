import { Button, Loader, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Play } from "lucide-react";
import { useCallback, useMemo, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { ApiError } from "../api/client";
import { sameJson } from "../api/json";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../ui/ErrorNotice";
import { formatPlural } from "../ui/format";
import { TimeAgo } from "../ui/TimeAgo";
import { ColumnMatches } from "./ColumnMatches";
import { entriesOf, type Filled, type Given } from "./entries";
import { FileField } from "./FileField";
import classes from "./forms.module.css";
import { EstimateNotices, Notice, SentNotice } from "./Notices";
import { type Entries, type Field, type Form, runPath, startRun, useCheck } from "./requests";
import { ValueField } from "./ValueField";
import { nounOf, quoted } from "./wording";

const TYPING_PAUSE_MS = 300;

/** The server has a run of these entries that the last check did not know of. */
const isOutdated = (error: Error) => error instanceof ApiError && error.status === 409 && !!error.body.run;

/** The same entries are always sent with the same key, so pressing Start again after a lost reply starts no second run. */
function useStart(form: string) {
  const navigate = useNavigate();
  // Unlike crypto.randomUUID, this also works without HTTPS.
  const [page] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const sent = useRef<Entries[]>([]);
  return useAction({
    mutationFn(entries: Entries) {
      // Without the version, since the flow may be published anew between the two presses.
      const own = { inputs: entries.inputs, files: entries.files };
      sent.current.push(own);
      return startRun(form, entries, `${page}-${sent.current.findIndex((each) => sameJson(each, own))}`);
    },
    onSuccess: (run) => navigate(runPath(form, run.id)),
  });
}

/** A form's fields, what starting it would take, and Start. It is no `<form>`, so that Enter in a field spends nothing. */
export function Fields({ form }: { form: Form }) {
  const [filled, setFilled] = useState<Filled>({ texts: new Map(), files: new Map() });
  const { entries, lacking, refusals } = useMemo(() => entriesOf(form, filled), [form, filled]);
  const [asked] = useDebouncedValue(entries, TYPING_PAUSE_MS);
  const { data: check, error, isPlaceholderData, refetch } = useCheck(form.id, asked);
  const start = useStart(form.id);
  const navigate = useNavigate();

  const changeFile = useCallback((name: string, change: (given?: Given) => Given | undefined) => {
    setFilled((earlier) => {
      const [files, given] = [new Map(earlier.files), change(earlier.files.get(name))];
      if (given) files.set(name, given);
      else files.delete(name);
      return { ...earlier, files };
    });
  }, []);

  const isFilledIn = !lacking.length && !refusals.size;
  const isChecked = !!check && !isPlaceholderData && sameJson(check.entries, entries);
  const isReady = isFilledIn && isChecked && check.ready;
  const earlier = isReady ? check.earlier : null;
  const unfinished = earlier?.has_ended === false ? earlier : undefined;
  const sends = !!check?.estimate?.sends.length;
  // What was found about a field holds for as long as that field is the same, whatever is typed in the others.
  const entryOf = ({ name }: Field, { inputs, files }: Entries) => [inputs?.[name], files?.[name]?.key];
  const checkOf = (field: Field) =>
    check && !lacking.includes(field) && sameJson(entryOf(field, check.entries), entryOf(field, entries))
      ? check
      : undefined;
  const problemOf = (field: Field) =>
    refusals.get(field.name) ?? checkOf(field)?.problems.find((each) => each.field === field.name)?.message;
  const general =
    check?.problems.filter(({ field }) => !form.fields.some(({ name }) => name === field)) ?? [];
  const empty = lacking.filter(({ name }) => !filled.files.has(name));
  const faulty = form.fields.filter((field) =>
    lacking.includes(field) ? filled.files.get(field.name)?.isReading === false : problemOf(field),
  );
  const labels = (fields: Field[]) => quoted(fields.map(({ label }) => label));
  const isAlone = form.fields.filter(({ type }) => type === "list").length === 1;

  function control(field: Field) {
    const { name } = field;
    if (field.type !== "list")
      return (
        <ValueField
          key={name}
          field={field}
          text={filled.texts.get(name)}
          problem={problemOf(field)}
          onChange={(text) => setFilled({ ...filled, texts: new Map(filled.texts).set(name, text) })}
        />
      );
    const given = filled.files.get(name);
    const found = {
      columns: checkOf(field)?.lists.find((list) => list.field === name)?.columns ?? [],
      checked: check?.entries.files?.[name]?.columns ?? {},
    };
    return (
      <FileField key={name} form={form.id} field={field} isAlone={isAlone} onChange={changeFile}>
        {given && (
          <ColumnMatches
            given={given}
            {...found}
            problem={problemOf(field)}
            onChange={(matches) => changeFile(name, (now) => now && { ...now, matches })}
          />
        )}
      </FileField>
    );
  }

  function summary() {
    if (empty.length) return <Text c="dimmed">Still needed: {labels(empty)}.</Text>;
    if (faulty.length) return <Text c="dimmed">To start, look at {labels(faulty)} above.</Text>;
    if (error || (isFilledIn && isChecked && !check.ready)) return null;
    if (unfinished)
      return (
        <Text>
          You started a run of the same entries <TimeAgo time={unfinished.created_at} />, and it has not
          ended.
        </Text>
      );
    const estimate = isFilledIn ? check?.estimate : undefined;
    return (
      <>
        <Text fw={600}>
          {!isReady && <Loader component="span" size={12} mr={8} />}
          {isReady ? "Ready to start" : "Checking…"}
          {isReady &&
            typeof estimate?.rows === "number" &&
            ` on ${formatPlural(estimate.rows, nounOf(filled))}`}
        </Text>
        {estimate && <EstimateNotices estimate={estimate} cap={form.caps.max_cost} />}
      </>
    );
  }

  return (
    <div className={classes.card}>
      {form.fields.length > 0 && <div className={classes.part}>{form.fields.map(control)}</div>}
      <section className={classes.foot} aria-label="Start">
        <div role="status">{summary()}</div>
        {earlier?.has_ended && sends && <SentNotice form={form.id} run={earlier} />}
        {general.map(({ message }) => (
          <Notice key={message} color="red">
            {message}
          </Notice>
        ))}
        {error && <ErrorNotice error={error} onRetry={refetch} />}
        {start.error && <ErrorNotice error={start.error} />}
        {unfinished ? (
          <Button size="md" onClick={() => navigate(runPath(form.id, unfinished.id))}>
            Open that run
          </Button>
        ) : (
          <Button
            size="md"
            leftSection={<Play size={16} />}
            disabled={!isReady}
            loading={start.isPending || start.isSuccess}
            onClick={() =>
              start.mutate(
                { ...entries, earlier: earlier?.id ?? null },
                { onError: (refusal) => isOutdated(refusal) && refetch() },
              )
            }
          >
            {sends ? `Start and send${earlier ? " again" : ""}` : "Start"}
          </Button>
        )}
      </section>
    </div>
  );
}
