import type { Notification, Occasion } from "../api/notifications";

/** Each as a choice, and as the end of "When a run …". */
export const OCCASIONS: Record<Occasion, { label: string; phrase: string }> = {
  failed: { label: "Fails, or its schedule cannot start it", phrase: "fails" },
  partial: { label: "Ends with some failed rows", phrase: "has failed rows" },
  paused: { label: "Pauses, as at its cap", phrase: "pauses" },
  waiting: { label: "Waits for answers", phrase: "waits for answers" },
  succeeded: { label: "Succeeds", phrase: "succeeds" },
};

export const FORMATS: Record<Notification["format"], string> = {
  json: "JSON",
  slack: "Slack",
  discord: "Discord",
  teams: "Teams",
  mail: "Mail",
};

export function nameOf({ format, host, to }: Notification): string {
  if (format !== "mail") return `${FORMATS[format]} to ${host}`;
  return to.length === 1 ? `Mail to ${to[0]}` : `Mail to ${to.length} addresses`;
}

export function whenOf(on: Occasion[]): string {
  const phrases = Object.entries(OCCASIONS).flatMap(([status, { phrase }]) =>
    on.includes(status as Occasion) ? [phrase] : [],
  );
  return `When a run ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(phrases)}`;
}
