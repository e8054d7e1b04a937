import { Text } from "@mantine/core";
import { Fragment } from "react";
import type { FlowNode } from "../document/model";
import { Fold } from "../forms/controls";
import classes from "../forms/forms.module.css";
import { ProblemList } from "../problems/Problems";
import { useProblems } from "../problems/useProblems";
import { useEditor, useEditorState } from "../state/editor";
import { ConfigForm } from "./ConfigForm";
import { Head } from "./Head";
import { PolicyForm } from "./PolicyForm";
import { Trial } from "./trial/Trial";
import { WiringForm } from "./WiringForm";

export default function StepSettings({ node }: { node: FlowNode }) {
  const { kinds, canEdit } = useEditor();
  // A rename ends as the next field gains the focus, so it must not replace the form.
  const formKey = useEditorState(({ selection }) => selection?.formerly ?? selection?.node);
  const problems = useProblems().filter((problem) => problem.node === node.id);
  const kind = kinds.get(node.kind);
  const isStep = kind && node.kind !== "start";
  return (
    <>
      <Head node={node} />
      <Fragment key={formKey}>
        <div className={classes.scroller}>
          <fieldset className={classes.form} disabled={!canEdit}>
            {kind ? (
              <ConfigForm node={node} kind={kind} />
            ) : (
              <Text size="sm">
                This server does not know the kind “{node.kind}”. The step is kept as it is.
              </Text>
            )}
            {isStep && <PolicyForm node={node} />}
            <Fold title="Place and wires">
              <WiringForm node={node} />
            </Fold>
          </fieldset>
        </div>
        {/* Below the form, so that a problem or a result coming or going does not move the field being typed in. */}
        {problems.length > 0 && (
          <div className={classes.problems}>
            <ProblemList problems={problems} />
          </div>
        )}
        {isStep && <Trial node={node} kind={kind} />}
      </Fragment>
    </>
  );
}
