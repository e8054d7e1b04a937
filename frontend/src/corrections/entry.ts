import { asObject, asText, exactNumber, isNumber, parseJson, sameJson, valueText } from "../api/json";

/**
 * What a person has done in a cell's editor. It can be recorded before the cell has loaded, and means the same
 * afterwards, so nobody has to wait for the server between two keys.
 */
export interface Entry {
  typed: string;
  /** What is typed follows the cell's value, less its last `erased` characters. Otherwise it replaces it. */
  appends: boolean;
  erased: number;
  /** How far the arrow keys have moved the highlight among the choices. */
  moved: number;
  /** It begins from the row's expected answer, in place of the cell's value. */
  fromExpected?: boolean;
}

export function newEntry(typed?: string): Entry {
  return { typed: typed ?? "", appends: typed === undefined, erased: 0, moved: 0 };
}

export function isUntouched({ typed, appends, erased, moved, fromExpected }: Entry): boolean {
  return !fromExpected && appends && !typed && !erased && !moved;
}

export interface Choice {
  value: unknown;
  label: string;
}

/** How a cell is edited. */
export interface Form {
  kind: "choice" | "number" | "integer" | "text" | "json" | "any";
  choices: Choice[];
  mayBeEmpty: boolean;
  value: unknown;
  expected: unknown;
}

const KINDS: Record<string, Form["kind"]> = { string: "text", number: "number", integer: "integer" };

function typeOf(value: unknown): string[] {
  if (value === null || value === undefined) return [];
  return [isNumber(value) ? "number" : typeof value];
}

export function labelOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return asText(value) || "(empty)";
}

/** A step without a schema, such as Python, is edited as the sort of value that it gave. */
export function formOf({
  schema,
  value,
  own,
  expected,
}: {
  schema: unknown;
  value: unknown;
  own: unknown;
  expected?: unknown;
}): Form {
  const whole = asObject(schema);
  const options = whole.anyOf ?? whole.oneOf;
  const arms = Array.isArray(options) ? options.map(asObject) : [whole];
  const declared = arms.flatMap(({ type }) => type ?? []).map(String);
  const types = declared.length ? declared.filter((type) => type !== "null") : typeOf(value ?? own);
  const listed = arms.map((arm): unknown[] | undefined => {
    if (Array.isArray(arm.enum)) return arm.enum;
    if ("const" in arm) return [arm.const];
    if (arm.type === "null") return [null];
    const isYesOrNo =
      [arm.type ?? types]
        .flat()
        .filter((type) => type !== "null")
        .join() === "boolean";
    return isYesOrNo ? [true, false, ...([arm.type].flat().includes("null") ? [null] : [])] : undefined;
  });
  const form = { choices: [], mayBeEmpty: declared.includes("null"), value, expected };
  if (listed.every((values) => values !== undefined))
    return {
      ...form,
      kind: "choice",
      choices: listed.flat().map((each) => ({ value: each, label: labelOf(each) })),
    };
  const [only = ""] = types;
  return { ...form, kind: types.length === 1 ? (KINDS[only] ?? "json") : "any" };
}

const plain = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[\s_\-/]+/g, " ")
    .trim();

/** Lower is better, and -1 is no match. */
function rankOf(label: string, search: string): number {
  const [name, wanted] = [plain(label), plain(search)];
  const [words, parts] = [name.split(" "), wanted.split(" ")];
  return [
    label === search,
    name === wanted,
    name.startsWith(wanted),
    parts.every((part) => words.some((word) => word.startsWith(part))),
    parts.every((part) => name.includes(part)),
  ].indexOf(true);
}

const startOf = ({ fromExpected }: Entry, form: Form) => (fromExpected ? form.expected : form.value);

/** The choices that match what was typed, best first, and the place of the one that Enter picks. */
export function matchesOf(entry: Entry, form: Form): { matches: Choice[]; picked: number } {
  const { typed, moved } = entry;
  const ranked = form.choices.map((choice) => {
    const names = typeof choice.value === "boolean" ? [choice.label, `${choice.value}`] : [choice.label];
    return {
      choice,
      rank: Math.min(...names.map((name) => rankOf(name, typed)).filter((rank) => rank >= 0)),
    };
  });
  const found = ranked.filter(({ rank }) => Number.isFinite(rank)).sort((a, b) => a.rank - b.rank);
  const matches = typed ? found.map(({ choice }) => choice) : form.choices;
  const start = typed ? 0 : matches.findIndex(({ value }) => sameJson(value, startOf(entry, form)));
  if (entry.fromExpected && start < 0) return { matches: [], picked: -1 };
  return { matches, picked: Math.min(Math.max(0, start + moved), matches.length - 1) };
}

/** What the editor's box holds: the search among choices, or else the whole value. */
export function textOf(entry: Entry, form: Form | undefined): string {
  const { typed, appends, erased } = entry;
  if (!form || !appends || form.kind === "choice") return typed;
  const whole = valueText(startOf(entry, form) ?? undefined, 2);
  return (erased ? [...whole].slice(0, -erased).join("") : whole) + typed;
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function readEntry(entry: Entry, form: Form): { value: unknown } | { refusal: string } {
  if (entry.fromExpected && !entry.typed && (form.expected ?? null) === null)
    return { refusal: "This row has no expected answer." };
  if (form.kind === "choice") {
    const { matches, picked } = matchesOf(entry, form);
    const choice = matches[picked];
    return choice
      ? { value: choice.value }
      : { refusal: `None of the choices matches “${entry.typed || asText(form.expected)}”.` };
  }
  const text = textOf(entry, form);
  if (form.mayBeEmpty && !text.trim()) return { value: null };
  if (form.kind === "text") return { value: text };
  if (form.kind === "number" || form.kind === "integer") {
    const value = NUMBER.test(text.trim()) ? exactNumber(text) : Number.NaN;
    if (form.kind === "integer" && !Number.isInteger(Number(value)))
      return { refusal: "Write a whole number, such as 1200." };
    return Number.isFinite(Number(value)) ? { value } : { refusal: "Write a number, such as 1200.5." };
  }
  // Text such as "007" or "12" stays text when it is only amended.
  if (form.kind === "any" && typeof form.value === "string") return { value: text };
  try {
    return { value: parseJson(text) };
  } catch (error) {
    return form.kind === "any"
      ? { value: text }
      : { refusal: `This is not JSON: ${(error as Error).message}` };
  }
}
