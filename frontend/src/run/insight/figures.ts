import type { Schemas } from "../../api/types";

const exact = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 13 });
const rough = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

export function formatNumber(number: number, { roughly = false } = {}): string {
  const size = Math.abs(number);
  if (size >= 1e15 || (size > 0 && size < 1e-6)) return number.toExponential(2);
  return (roughly ? rough : exact).format(number);
}

export function describeBin({ low, high }: Schemas["Bin"], whole: boolean): string {
  if (!whole) return `${formatNumber(low)} to under ${formatNumber(high)}`;
  return high - low === 1 ? formatNumber(low) : `${formatNumber(low)} to ${formatNumber(high - 1)}`;
}

/** "+2%", "−43%", or from twice as much on "17×". `from` is above 0. */
export function describeRatio(from: number, to: number): string {
  const ratio = to / from;
  if (ratio >= 2) return `${ratio < 10 ? Number(ratio.toFixed(1)) : exact.format(Math.round(ratio))}×`;
  const percent = Math.abs(100 * (ratio - 1));
  const size =
    percent < 0.05 ? "<0.1" : percent < 1 || percent > 99 ? Number(percent.toFixed(1)) : Math.round(percent);
  return `${ratio > 1 ? "+" : "−"}${size}%`;
}
