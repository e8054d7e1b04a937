import type { Schemas } from "../../api/types";
import { roughDuration, roughSpending } from "./figures";

type Figures = Pick<Schemas["Estimate"], "cost" | "tokens" | "seconds" | "batch_hours" | "has_flex">;

/** "$0.42 and 5 minutes". Beside a provider's batch, the time of the other steps counts in whole hours. */
export function Amount({ figures }: { figures: Figures }) {
  const { seconds, batch_hours, has_flex } = figures;
  const spending = roughSpending(figures);
  return (
    <>
      {spending && (
        <>
          <b>{spending}</b>
          {batch_hours ? ", " : " and "}
        </>
      )}
      <b>
        {batch_hours ? `within ${batch_hours + Math.round(seconds / 3600)} hours` : roughDuration(seconds)}
      </b>
      {has_flex && !batch_hours && " or longer"}
    </>
  );
}
