import type { RunStatus } from "../../api/types";

export const PAGE_SIZE = 25;
export const RUN_STATUSES: RunStatus[] = [
  "queued",
  "running",
  "waiting",
  "paused",
  "succeeded",
  "partial",
  "failed",
  "cancelled",
];

/** As they stand in the address. `from` and `to` are days in the reader's time zone, and both count. */
export type Filters = {
  flow?: string;
  status?: RunStatus;
  kind?: "full" | "trial";
  from?: string;
  to?: string;
};

function midnight(day: string, daysLater = 0): Date {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date;
}

/** What is not understood is left out, so a mistyped address shows more runs rather than an error. */
export function readFilters(params: URLSearchParams): { filters: Filters; offset: number } {
  const matching = (name: string, pattern: RegExp) => pattern.exec(params.get(name) ?? "")?.[0];
  const day = (name: string) => {
    const text = matching(name, /^[12]\d{3}-\d\d-\d\d$/);
    return text && midnight(text).getDate() === Number(text.slice(-2)) ? text : undefined;
  };
  return {
    filters: {
      flow: matching("flow", /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/),
      status: RUN_STATUSES.find((status) => status === params.get("status")),
      kind: (["full", "trial"] as const).find((kind) => kind === params.get("kind")),
      from: day("from"),
      to: day("to"),
    },
    offset: (Number(matching("page", /^[1-9]\d{0,6}$/) ?? 1) - 1) * PAGE_SIZE,
  };
}

export function writeFilters(filters: Filters, offset = 0): URLSearchParams {
  const entries = Object.entries({ ...filters, page: offset ? String(offset / PAGE_SIZE + 1) : undefined });
  return new URLSearchParams(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
}

export function queryFor({ flow, status, kind, from, to }: Filters) {
  return {
    flow,
    status,
    trial: kind && kind === "trial",
    since: from && midnight(from).toISOString(),
    before: to && midnight(to, 1).toISOString(),
  };
}
