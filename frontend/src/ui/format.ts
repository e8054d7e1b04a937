// The sentences around these figures are English, so the figures are too.
const LOCALE = "en-US";
const whole = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD" });
const cents = new Intl.NumberFormat(LOCALE, {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
});
const relative = new Intl.RelativeTimeFormat(LOCALE);

export function formatCount(count: number): string {
  return whole.format(count);
}

/** "1 item", "3,080 items". */
export function formatPlural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatCompact(count: number): string {
  return count < 100_000 ? formatCount(count) : compact.format(count);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return formatPlural(bytes, "byte");
  return bytes < 1000 * 1024 ? `${formatCount(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** A cost of `null` is not known, which is not the same as free. */
export function formatCost(cost: number | null): string {
  if (cost === null) return "Unknown";
  return (cost > 0 && cost < 0.01 ? cents : dollars).format(cost);
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 0.0995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const rounded = Math.round(seconds);
  if (rounded < 60) return `${rounded} s`;
  if (rounded < 3600) return `${Math.floor(rounded / 60)} min ${rounded % 60} s`;
  const minutes = Math.round(rounded / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatRate(perSecond: number): string {
  if (perSecond >= 10) return `${formatCount(perSecond)} / s`;
  if (perSecond >= 1) return `${perSecond.toFixed(1)} / s`;
  return `${(perSecond * 60).toFixed(1)} / min`;
}

/** "Tue 2:05 PM", for a time within a few days. */
export function formatMoment(time: string): string {
  return new Date(time).toLocaleString(LOCALE, { weekday: "short", hour: "numeric", minute: "2-digit" });
}

export function formatAgo(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  if (minutes < 30 * 24 * 60) return relative.format(-Math.floor(minutes / (24 * 60)), "day");
  return new Date(time).toLocaleDateString(LOCALE, { dateStyle: "medium" });
}
