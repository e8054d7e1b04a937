import { Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { StepPreview } from "../../../api/trials";
import { formatCount, formatPlural } from "../../../ui/format";
import type { FlowNode } from "../../document/model";
import { usePreview } from "./Preview";
import classes from "./trial.module.css";

type Size = NonNullable<StepPreview["size"]>;

/** Two digits are as many as the estimate can stand for. */
function roughly(tokens: number): string {
  return formatPlural(Number(tokens.toPrecision(2)), "token");
}

function warningOf({ tokens, pictures, context, fault }: Size): string | undefined {
  if (fault) return fault;
  if (context === null || tokens <= context) return undefined;
  const remedy = pictures > 1 ? "Attach fewer pages" : "Shorten it";
  return `That is more than the model's context of ${formatCount(context)}. ${remedy}, or choose a model that takes more.`;
}

/** How much the model would be sent for the chosen item: instructions, answer fields and attachments too. */
export function PromptSize({ node }: { node: FlowNode }) {
  const { data: preview } = usePreview(node);
  const size = preview?.size;
  const warning = size && warningOf(size);
  const turn = preview?.loops.at(-1);
  return (
    <div className={classes.size}>
      {size && !size.fault && (
        <Text size="xs" c="dimmed">
          {size.is_least ? "At least" : "About"} {roughly(size.tokens)}
          {turn && ` for item ${formatCount(turn.index + 1)}`}
          {size.pictures > 0 && `, with ${formatPlural(size.pictures, "picture")}`}
        </Text>
      )}
      <div role="status">
        {warning && (
          <Text size="xs" className={classes.warning}>
            <TriangleAlert size={13} className={classes.warningIcon} aria-hidden />
            {warning}
          </Text>
        )}
      </div>
    </div>
  );
}
