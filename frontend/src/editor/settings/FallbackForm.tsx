import { Button, SegmentedControl, Text } from "@mantine/core";
import { Fragment, useEffect, useRef, useState } from "react";
import { asText, isObject, type Json, sameJson } from "../../api/json";
import type { Name } from "../../api/types";
import { completed, followed, type Leaf, leavesOf, withLeaf } from "../document/fallback";
import { type FlowNode, findNode } from "../document/model";
import { setNodeKey } from "../document/settings";
import { Fold } from "../forms/controls";
import classes from "../forms/forms.module.css";
import { useEditor } from "../state/editor";
import { TemplateInput } from "./expressions/TemplateInput";
import { useFullScope } from "./useScope";
import { spelledValue } from "./widgets/typedValue";

const MOST_NAMED = 5;

type LeafProps = { label: string; value: Json; blank: Json; names: Name[]; onType: (value: Json) => void };

/** Where the step gives text, what is typed stays text. An empty box is the blank of that field. */
function LeafInput({ label, value, blank, names, onType }: LeafProps) {
  // As typed, since the value may be written differently: "1.50" is 1.5.
  const [typed, setTyped] = useState<{ text: string; value: Json }>();
  const text =
    typed && sameJson(typed.value, value) ? typed.text : sameJson(value, blank) ? "" : asText(value);
  function store(next: string) {
    const read = next === "" ? blank : typeof blank === "string" ? next : (spelledValue(next) ?? next);
    setTyped({ text: next, value: read });
    onType(read);
  }
  return (
    <TemplateInput
      label={label}
      value={text}
      names={names}
      hint={(!Array.isArray(blank) && asText(blank)) || "empty"}
      isQuiet
      onChange={store}
    />
  );
}

/** What a step gives in place of failing, as one box for each field of its output. */
export function FallbackForm({ node, names }: { node: FlowNode; names: Name[] }) {
  const { store, canEdit } = useEditor();
  const scope = useFullScope(node.id);
  const blank = (scope?.blank ?? null) as Json;
  const value = node.fallback as Json | undefined;
  const set = (next: Json | undefined, typing?: string) =>
    store.edit((flow) => setNodeKey(flow, node.id, "fallback", next), { typing });

  // It follows the fields that the user declares meanwhile. Those of a reply differ from item to item, and looking
  // through the items must edit nothing.
  const follows = canEdit && (node.kind === "llm" || node.kind === "set");
  const earlier = useRef<Json>(undefined);
  useEffect(() => {
    if (!scope) return;
    const before = earlier.current;
    earlier.current = blank;
    if (before === undefined || sameJson(before, blank) || !follows) return;
    store.amend((flow) => {
      const held = findNode(flow, node.id)?.fallback as Json | undefined;
      if (held === undefined) return flow;
      return setNodeKey(flow, node.id, "fallback", followed(held, before, blank));
    });
  }, [scope, blank, store, follows, node.id]);

  const nameOf = ({ path }: Leaf) => path.join(".");
  const leaves = value === undefined ? [] : leavesOf(value);
  const blanks = new Map(leavesOf(blank).map((leaf) => [nameOf(leaf), leaf.value]));
  const present = new Set(leaves.map(nameOf));
  const lacking =
    value === undefined ? [] : leavesOf(completed(value, blank)).filter((leaf) => !present.has(nameOf(leaf)));
  const input = (leaf: Leaf) => (
    <LeafInput
      label={leaf.path.length ? `Fallback for ${nameOf(leaf)}` : "Fallback"}
      value={leaf.value}
      blank={blanks.get(nameOf(leaf)) ?? null}
      names={names}
      onType={(typed) =>
        set(withLeaf(value ?? null, leaf.path, typed), `${node.id}/fallback/${nameOf(leaf)}`)
      }
    />
  );
  return (
    <Fold title="If it fails" startsOpen={value !== undefined}>
      <div className={classes.setting}>
        <SegmentedControl
          aria-label="If it fails"
          disabled={!scope}
          data={[
            { value: "fail", label: node.parent ? "Fail the item" : "Fail the run" },
            { value: "fallback", label: "Go on with a value" },
          ]}
          value={value === undefined ? "fail" : "fallback"}
          onChange={(choice) => set(choice === "fail" ? undefined : blank)}
        />
        {isObject(value) ? (
          <div className={classes.fields}>
            {leaves.map((leaf) => (
              <Fragment key={JSON.stringify(leaf.path)}>
                <code title={nameOf(leaf)}>{nameOf(leaf)}</code>
                <div className={classes.setting}>{input(leaf)}</div>
              </Fragment>
            ))}
          </div>
        ) : (
          leaves[0] && input(leaves[0])
        )}
        {lacking.length > 0 && (
          <div className={classes.lack}>
            <Text size="xs">
              It lacks {lacking.slice(0, MOST_NAMED).map(nameOf).join(", ")}
              {lacking.length > MOST_NAMED && " and more"}. A step that reads what it lacks would fail.
            </Text>
            <Button
              size="compact-xs"
              variant="default"
              flex="none"
              onClick={() => set(completed(value, blank))}
            >
              Add
            </Button>
          </div>
        )}
        {value !== undefined && (
          <Text size="xs" c="dimmed">
            Later steps get this once the step's retries have failed too. The run shows where it was used, and
            a retry tries the step again.
          </Text>
        )}
      </div>
    </Fold>
  );
}
