import { Skeleton } from "@mantine/core";
import { use, useLayoutEffect, useRef } from "react";
import type { FlowNode } from "../document/model";
import { setSettings } from "../document/settings";
import classes from "../forms/forms.module.css";
import { useEditor } from "../state/editor";
import { FirstFocus, type PendingFocus } from "./firstFocus";

function LoadingText({ node, pending }: { node: FlowNode; pending: PendingFocus }) {
  const { store, kinds } = useEditor();
  const { name, title } = pending.field;
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = area.current;
    element?.focus();
    // Runs while the element is still on the page, and before its successor asks.
    return () => {
      const isInUse = element && element === document.activeElement;
      pending.selection = isInUse
        ? { anchor: element.selectionStart, head: element.selectionEnd }
        : undefined;
    };
  }, [pending]);
  return (
    <textarea
      ref={area}
      className={classes.early}
      aria-label={title}
      value={String(node.config?.[name] ?? "")}
      onChange={({ target }) =>
        store.edit((flow) => setSettings(flow, kinds, node.id, { [name]: target.value }), {
          typing: `${node.id}/${name}`,
        })
      }
    />
  );
}

/** Stands in for the form while its script loads. A prompt that is due the focus can be typed in already. */
export function LoadingForm({ node }: { node: FlowNode }) {
  const pending = use(FirstFocus);
  return (
    <div className={classes.scroller} aria-busy>
      <div className={classes.form}>
        <Skeleton height={24} width={180} />
        <Skeleton height={36} mt={30} />
        {pending?.selection ? (
          <LoadingText node={node} pending={pending} />
        ) : (
          <Skeleton height={86} mt={24} />
        )}
        <Skeleton height={36} mt={50} />
      </div>
    </div>
  );
}
