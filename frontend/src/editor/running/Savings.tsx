import { Button } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState } from "react";
import { type JsonObject, sameJson } from "../../api/json";
import { putSample, type Saving } from "../../api/trials";
import { getVariants, saveVariant } from "../../api/trialTable";
import { useAction } from "../../api/useAction";
import { describeSaving } from "../../execution/starting/figures";
import { notifyError } from "../../ui/ErrorNotice";
import { findNode } from "../document/model";
import { setSettings } from "../document/settings";
import { saveFirst } from "../saving/draft";
import { useEditor } from "../state/editor";
import { useLaunch } from "./launch";
import classes from "./Savings.module.css";
import { runningOf } from "./store";

/** Tries the step beside a variant that has the saving, on enough rows to fill two calls. */
function TryFirst({ saving: { node, settings } }: { saving: Saving }) {
  const editor = useEditor();
  const { flowId } = editor;
  const [launch, queries] = [useLaunch(), useQueryClient()];
  const size = 2 * Number(settings?.rows_per_call);
  const tryIt = useAction({
    mutationFn: async () => {
      await saveFirst(editor);
      const variants = await getVariants(flowId, node);
      if (!variants.some(({ changes }) => sameJson(changes as JsonObject, settings as JsonObject)))
        await saveVariant(flowId, { node, ...settings });
      // Rows that someone has chosen stay the sample.
      const { kind = "first", size: had = 0 } = runningOf(editor).getState().sample ?? {};
      if ((kind === "first" || kind === "random") && (had ?? 0) < size) {
        await putSample(flowId, { kind: "random", size });
        await queries.invalidateQueries({ queryKey: ["sample"] });
      }
      await launch({ action: "variants", node });
    },
    onError: notifyError,
  });
  return (
    <Button
      size="compact-xs"
      variant="subtle"
      title={`Asks ${size} or more rows both ways, and shows how often the answers agree`}
      loading={tryIt.isPending}
      onClick={() => tryIt.mutate()}
    >
      Try it first
    </Button>
  );
}

type Props = {
  savings: Saving[];
  /** The figures are of an earlier draft, and new ones are on their way. */
  isBehind: boolean;
  onChanged: () => void;
};

/** What the Model steps save, and what more they could. Taking one is an ordinary edit of its step. */
export function Savings({ savings, isBehind, onChanged }: Props) {
  const { store, kinds, canEdit } = useEditor();
  const [taken, setTaken] = useState<string[]>([]);
  if (!savings.length) return null;
  const hasSteps = new Set(savings.map(({ node }) => node)).size > 1;
  const keyOf = ({ node, kind }: Saving) => `${node} ${kind}`;

  function toggle(saving: Saving): void {
    const { node, settings, is_on } = saving;
    const changes = Object.entries(settings as JsonObject).map(([name, on]) => [
      name,
      is_on ? undefined : on,
    ]);
    store.edit((flow) =>
      findNode(flow, node) ? setSettings(flow, kinds, node, Object.fromEntries(changes)) : flow,
    );
    if (!is_on) setTaken([...taken, keyOf(saving)]);
    onChanged();
  }

  return (
    <ul className={classes.savings} aria-label="Savings" aria-busy={isBehind}>
      {savings.map((saving) => {
        const { step, kind, title, is_on, settings } = saving;
        const action = !is_on ? "Use" : taken.includes(keyOf(saving)) ? "Undo" : "Turn off";
        return (
          <li key={keyOf(saving)}>
            <div className={classes.title}>
              {is_on && <Check size={13} role="img" aria-label="In use" />}
              {hasSteps ? `${step}: ${title}` : title}
            </div>
            <div className={classes.figure}>
              <b>{describeSaving(saving)}</b>; {saving.catch}
            </div>
            {canEdit && settings && (
              <div className={classes.actions}>
                {kind === "rows_per_call" && !is_on && <TryFirst saving={saving} />}
                <Button
                  size="compact-xs"
                  variant={is_on ? "default" : "light"}
                  aria-label={`${action}: ${title}`}
                  onClick={() => isBehind || toggle(saving)}
                >
                  {action}
                </Button>
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
