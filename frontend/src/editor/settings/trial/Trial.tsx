import { Button, Text, UnstyledButton } from "@mantine/core";
import { ChevronRight, FlaskConical } from "lucide-react";
import { lazy, useState } from "react";
import type { Kind } from "../../../api/types";
import { filesIn } from "../../../documents/file";
import { ErrorNotice } from "../../../ui/ErrorNotice";
import { formatPlural } from "../../../ui/format";
import { OnDemand } from "../../../ui/OnDemand";
import { fieldsOf } from "../../document/fields";
import { enclosingLoops, type FlowNode, titleOf } from "../../document/model";
import { Fold, TextButton } from "../../forms/controls";
import { ItemStepper } from "../../ItemStepper";
import { useLaunch } from "../../running/launch";
import { runningOf, useRunning } from "../../running/store";
import { useEditor, useEditorState } from "../../state/editor";
import { useScope } from "../useScope";
import { Estimate } from "./Estimate";
import { ListEffect } from "./ListEffect";
import { Filled, Inputs, ItemPreviews, usePreview } from "./Preview";
import { ComingResult, Result } from "./Result";
import classes from "./trial.module.css";

const TrialDocument = lazy(() => import("./TrialDocument"));
const StepSavings = lazy(() => import("./StepSavings"));

/** One item, through this step: what it reads, its settings as filled in, and what it gave. */
export function Trial({ node, kind }: { node: FlowNode; kind: Kind }) {
  const editor = useEditor();
  const running = runningOf(editor);
  const launch = useLaunch();
  const { data: preview, error, refetch } = usePreview(node);
  const names = useScope(node.id);
  const isFolded = useRunning(({ isTrialFolded }) => isTrialFolded);
  const isStarting = useRunning(({ starting }) => starting?.action === "step");
  const hasTypedInputs = useRunning(({ inputs }) => Object.keys(inputs).length > 0);
  const latest = useRunning(({ trials }) => trials?.latest?.id);
  const projected = useRunning(({ trials }) => trials?.projection && trials.latest?.id);
  const chosen = useEditorState(({ watched }) => watched?.item);
  const depth = useEditorState(({ flow }) => enclosingLoops(flow, node).length);

  const loops = preview?.loops ?? [];
  const item = Array.from({ length: depth }, (_, level) =>
    Math.max(
      0,
      Math.min(
        chosen?.[level] ?? (level ? 0 : (preview?.sampled[0] ?? 0)),
        (loops[level]?.total ?? Infinity) - 1,
      ),
    ),
  );
  const choose = (level: number, index: number) =>
    editor.store.watch({ item: item.map((other, at) => (at < level ? other : at === level ? index : 0)) });
  const steppers = loops.map(({ id, title, total }, level) => (
    <ItemStepper
      key={id}
      where={loops.length > 1 ? `of ${title}` : undefined}
      index={item[level] ?? 0}
      total={total}
      stops={level ? undefined : preview?.sampled}
      onChoose={(index) => choose(level, index)}
    />
  ));
  const tryStep = { action: "step", node: node.id, item } as const;
  const tryButton = editor.canEdit && (
    <Button
      size="compact-xs"
      h={24}
      variant="default"
      flex="none"
      aria-label="Try this step"
      leftSection={<FlaskConical size={13} />}
      loading={isStarting}
      onClick={() => launch(tryStep)}
    >
      {steppers.length === 1 ? "Try" : "Try this step"}
    </Button>
  );
  // A list step's preview of its whole list is its result, and is never stale.
  const counts = preview?.effect?.counts;
  const isPreviewed = counts && counts.read === counts.total && preview.result?.step?.error === null;
  const result =
    preview?.is_coming && latest ? (
      <ComingResult run={latest} item={item} node={node.id} />
    ) : (
      preview?.result && !isPreviewed && <Result kind={node.kind} result={preview.result} />
    );
  // A mail that is up to date says all that its filled-in settings would.
  const showsMail =
    node.kind === "email" &&
    !preview?.result?.stale &&
    preview?.result?.step?.error === null &&
    preview.result.step.status === "succeeded";
  const files = filesIn([preview?.files, preview?.result?.step?.output]);
  // Its dialog stays open on the way past an item without a file.
  const [hasHadFiles, setHasHadFiles] = useState(false);
  if (files.length > 0 && !hasHadFiles) setHasHadFiles(true);

  return (
    <section className={classes.trial} aria-label="Trial">
      <div className={classes.bar}>
        <UnstyledButton
          className={classes.title}
          aria-expanded={!isFolded}
          onClick={() => running.setState({ isTrialFolded: !isFolded })}
        >
          <ChevronRight size={15} />
          Trial
        </UnstyledButton>
        {steppers.length === 1 && steppers}
        {tryButton}
      </div>
      {!isFolded && (
        <div className={classes.body}>
          {steppers.length > 1 &&
            loops.map(({ id, title }, level) => (
              <div key={id} className={classes.level}>
                <Text size="xs" truncate>
                  {title}
                </Text>
                {steppers[level]}
              </div>
            ))}
          {names.length > 0 && (
            <div className={classes.input}>
              <Fold title="Input" isInline>
                <Inputs names={names} />
                {hasTypedInputs && (
                  <TextButton onClick={() => running.setState({ pending: { launch: tryStep } })}>
                    Change the flow's inputs
                  </TextButton>
                )}
              </Fold>
            </div>
          )}
          {error && <ErrorNotice error={error} onRetry={refetch} />}
          {preview && (
            <>
              {preview.first_items && (
                <Text size="xs" c="dimmed" role="note">
                  This goes by a trial of only {formatPlural(preview.first_items.items, "item")} of{" "}
                  {preview.first_items.loop}. A full run has more.
                </Text>
              )}
              {preview.effect && (
                <ListEffect
                  kind={node.kind}
                  effect={preview.effect}
                  isOfTrial={preview.first_items !== null}
                />
              )}
              {preview.settings.length > 0 && !showsMail && (
                <Filled settings={preview.settings} fields={fieldsOf(kind.settings)} />
              )}
              {hasHadFiles && (
                <OnDemand>
                  <TrialDocument
                    title={titleOf(node)}
                    files={files}
                    controls={
                      <>
                        {steppers}
                        {tryButton}
                      </>
                    }
                    result={result}
                  />
                </OnDemand>
              )}
              {result}
              {node.kind === "email" && editor.canEdit && (
                <TextButton onClick={() => launch({ ...tryStep, mailToMe: true })}>
                  Send this mail to me
                </TextButton>
              )}
              {preview.tried.length > 1 && (
                <ItemPreviews tried={preview.tried} chosen={item[0]} onChoose={(index) => choose(0, index)} />
              )}
            </>
          )}
        </div>
      )}
      {!isFolded && node.kind !== "email" && <Estimate />}
      <OnDemand>
        {!isFolded && node.kind === "llm" && projected && <StepSavings node={node.id} trial={projected} />}
      </OnDemand>
    </section>
  );
}
