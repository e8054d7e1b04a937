import { Button, Stack, Switch, Text } from "@mantine/core";
import { ClipboardCheck } from "lucide-react";
import { sameJson, textsIn } from "../../../api/json";
import { type FlowNode, titleOf } from "../../document/model";
import { review, setExits } from "../../document/reviewForms";
import { draftBefore, hasFields, reviewedBy } from "../../document/reviewing";
import { setSettings } from "../../document/settings";
import { TextButton } from "../../forms/controls";
import { useForgetTyped } from "../../forms/typedText";
import type { WidgetProps } from "../../forms/widget";
import { useEditor, useEditorState } from "../../state/editor";

export function ExitsWidget({ field, place, value }: WidgetProps) {
  const { store, kinds } = useEditor();
  return (
    <Switch
      label={field.title}
      description="The person also decides, and the step has an exit for each. A rejected item has no answer."
      checked={textsIn(value).length > 0}
      onChange={({ target }) => store.edit((flow) => setExits(flow, kinds, place.node, target.checked))}
    />
  );
}

/** Offers to review the Model step before an Ask step, and then says whether the form still has that step's fields. */
export function ReviewOffer({ node }: { node: FlowNode }) {
  const { store, kinds } = useEditor();
  const forgetTyped = useForgetTyped();
  const reviewed = useEditorState(({ flow }) => reviewedBy(flow, node));
  const draft = useEditorState(({ flow }) => draftBefore(flow, node));
  if (reviewed && hasFields(node)) {
    const schema = reviewed.config?.schema ?? undefined;
    const takeFields = () => store.edit((flow) => setSettings(flow, kinds, node.id, { schema }));
    return sameJson(schema, node.config?.schema) ? (
      <Text size="xs" c="dimmed">
        The form has the fields of {titleOf(reviewed)}, and changes with them.
      </Text>
    ) : (
      <Stack gap={2} align="flex-start">
        <Text size="xs" role="status">
          The form's fields differ from those of {titleOf(reviewed)}, and no longer change with them.
        </Text>
        <TextButton onClick={takeFields}>Use the fields of {titleOf(reviewed)}</TextButton>
      </Stack>
    );
  }
  const step = reviewed ?? draft;
  if (!step || hasFields(node) || (reviewed && !hasFields(reviewed))) return null;
  return (
    <Button
      variant="light"
      flex="none"
      leftSection={<ClipboardCheck size={16} />}
      onClick={() => {
        for (const field of ["options", "schema", "suggestion"]) forgetTyped({ node: node.id, field });
        store.edit((flow) => review(flow, kinds, node.id, step.id));
      }}
    >
      Review the {hasFields(step) ? "fields" : "text"} of {titleOf(step)}
    </Button>
  );
}
