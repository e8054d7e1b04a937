export type Bounds = { isWhole?: boolean; min?: number; max?: number };

const POWERS: Record<string, number> = { "": 0, k: 3, m: 6 };
const IN_THOUSANDS = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

export function writeAmount(value: number, { isWhole = false }: Bounds): string {
  return value.toLocaleString("en-US", { useGrouping: isWhole, maximumFractionDigits: 20 });
}

/** Null for an empty text. One that could be either of two numbers is refused. */
export function readAmount(text: string, bounds: Bounds): { value: number | null } | { refusal: string } {
  const { isWhole, min = 0, max = Number.MAX_SAFE_INTEGER } = bounds;
  if (!text.trim()) return { value: null };
  const unread = {
    refusal: isWhole ? "Write a whole number, such as 500." : "Write a number, such as 2.50.",
  };
  const [, digits = "", suffix = ""] = /^\$?\s*([\d.,]+)\s*([km]?)$/i.exec(text.trim()) ?? [];
  const mayHaveFraction = !isWhole || suffix !== "";
  if (!mayHaveFraction && digits.includes(".")) return unread;
  if (mayHaveFraction && /^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    const [large, small] = [digits.replace(",", ""), Number(digits.replace(",", "."))];
    return { refusal: `Write ${large}${suffix} or ${small}${suffix}, without a comma.` };
  }
  const plain = IN_THOUSANDS.test(digits)
    ? digits.replaceAll(",", "")
    : digits.replace(",", mayHaveFraction ? "." : ",");
  // As an exponent, since 1.1 * 1000 is not 1100.
  const value = Number(`${plain}e${POWERS[suffix.toLowerCase()]}`);
  if (Number.isNaN(value) || (isWhole && !Number.isInteger(value))) return unread;
  if (value < min) return { refusal: `The least is ${writeAmount(min, bounds)}.` };
  return value > max ? { refusal: `The most is ${writeAmount(max, bounds)}.` } : { value };
}
