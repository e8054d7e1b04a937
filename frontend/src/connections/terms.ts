import type { Connection } from "../api/types";
import { formatPlural } from "../ui/format";

const dollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 6,
}).format;

/** A connection's limits and price, as short phrases. */
export function describeTerms(connection: Connection): string[] {
  const { requests_per_minute, tokens_per_minute, input_price, output_price } = connection;
  const terms = [];
  if (requests_per_minute) terms.push(`${formatPlural(requests_per_minute, "request")} a minute`);
  if (tokens_per_minute) terms.push(`${formatPlural(tokens_per_minute, "token")} a minute`);
  if (input_price === 0 && output_price === 0) terms.push("Free");
  else if (input_price !== null && output_price !== null) {
    terms.push(`${dollars(input_price)} in, ${dollars(output_price)} out per million tokens`);
  }
  return terms;
}
