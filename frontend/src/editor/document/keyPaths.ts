// Rewrites the keys that one expression reads of certain objects, wherever in a value those objects are.

import { isName, TOKENS } from "./expressions";

/** Stands for any entry of a list. */
export const ENTRY = null;

/** Where in a value lies an object that the step `owner` made: `[ENTRY, "model"]` in a loop's results, say. */
export type KeyPath = {
  owner: string;
  path: (string | typeof ENTRY)[];
  /** Its keys have been put beside the columns of the row that held it. */
  isFlattened?: boolean;
};

/** The key to read in place of this one, if another. The object is that of one of the owners. */
export type KeyRenamer = (owners: string[], key: string, isFlattened: boolean) => string | undefined;

type Token = { text: string; from: number };
type Argument = { keyword?: string; value: KeyPath[]; only?: Token; endsWith: string };

const ENDS = [",", ":", ")", "]", "}", ""];
const OPERATOR = /^(?:and|or|not|in|[^\p{XIDC}"'([{]+)$/u;
const PICKING = ["first", "last", "min", "max"];
const KEEPING = [
  ...["list", "sort", "unique", "reverse", "select", "reject", "selectattr", "rejectattr"],
  ...["tojson", "from_json", "string"],
];
/** The filters that read an `attribute` of each entry, and its place among their arguments. */
const ATTRIBUTE_AT: Record<string, number> = {
  ...{ selectattr: 0, rejectattr: 0, groupby: 0, sum: 0 },
  ...{ join: 1, min: 1, max: 1, unique: 1, sort: 2 },
};

/** As the server finds a key that is spelt a little differently. */
export function isSameKey(one: string, other: string): boolean {
  const bare = (key: string) =>
    key
      .normalize("NFC")
      .toLowerCase()
      .replace(/\s+|(?<=[^_])_+/g, "");
  return bare(one) === bare(other);
}

export function under(step: string | typeof ENTRY, value: KeyPath[]): KeyPath[] {
  return value.map((object) => ({ ...object, path: [step, ...object.path] }));
}

function below(value: KeyPath[], leads: (step: string | typeof ENTRY) => boolean): KeyPath[] {
  return value.flatMap(({ path: [step, ...path], ...object }) =>
    step !== undefined && leads(step) ? { ...object, path } : [],
  );
}

export function entriesIn(value: KeyPath[]): KeyPath[] {
  return below(value, (step) => step === ENTRY);
}

function isQuoted(token: Token | undefined): token is Token & { text: `${"'" | '"'}${string}` } {
  return token !== undefined && /^["'].*["']$/s.test(token.text);
}

function unquoted({ text }: Token): string {
  return text.slice(1, -1).replace(/\\(["'\\])/g, "$1");
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** As `followKeys`, for a setting that names a column of these rows, or with dots a field inside one. */
export function followColumn(
  column: string,
  row: KeyPath[],
  rename: KeyRenamer,
): { text: string; value: KeyPath[] } {
  if (!column) return { text: column, value: row };
  const { text, value } = followKeys(`_[${quoted(column)}]`, () => row, rename);
  return { text: unquoted({ text: text.slice(2, -1), from: 0 }), value };
}

/** The expression with its keys renamed, and the key paths in its value. `lookup` gives those in a name's value. */
export function followKeys(
  source: string,
  lookup: (name: string) => KeyPath[],
  rename: KeyRenamer,
): { text: string; value: KeyPath[] } {
  const tokens: Token[] = [...source.matchAll(TOKENS)].map(({ 0: text, index: from }) => ({ text, from }));
  const replaced = new Map<Token, string>();
  let at = 0;
  const peek = (ahead = 0) => tokens[at + ahead]?.text ?? "";
  const next = () => tokens[at++] ?? { text: "", from: source.length };
  const skip = (text: string) => peek() === text && next();

  function read(value: KeyPath[], key: string, write: (key: string) => void): KeyPath[] {
    const objects = value.filter(({ path }) => !path.length);
    const owners = objects.map(({ owner }) => owner);
    const renamed = owners.length
      ? rename(
          owners,
          key,
          objects.some((each) => each.isFlattened),
        )
      : undefined;
    if (renamed !== undefined && renamed !== key) write(renamed);
    return below(value, (step) => (step === ENTRY ? /^\d+$/.test(key) : isSameKey(step, key)));
  }

  /** Quoted keys, which dots may join into a path, or an index. */
  function readLiteral(value: KeyPath[], literal: Token): KeyPath[] {
    const whole = isQuoted(literal) ? unquoted(literal) : literal.text;
    const found = read(value, whole, (key) => replaced.set(literal, quoted(key)));
    const keys = whole.split(".");
    if (keys.length === 1 || replaced.has(literal)) return found;
    const write = (index: number) => (key: string) => {
      keys[index] = key;
      replaced.set(literal, quoted(keys.join(".")));
    };
    return [...found, ...keys.reduce((inner, key, index) => read(inner, key, write(index)), value)];
  }

  /** Up to and including the closing bracket. */
  function argumentList(): Argument[] {
    const found: Argument[] = [];
    do {
      const keyword = peek(1) === "=" ? next().text : undefined;
      skip("=");
      const first = at;
      const value = expression();
      const only = at === first + 1 && /^["'\d]/.test(peek(-1)) ? tokens[first] : undefined;
      found.push({ keyword, value, only, endsWith: next().text });
    } while (peek(-1) === "," || peek(-1) === ":");
    return found;
  }

  function filtered(value: KeyPath[], name: string, given: Argument[]): KeyPath[] {
    const attribute = given.find(({ keyword }, index) =>
      keyword ? keyword === "attribute" : index === ATTRIBUTE_AT[name],
    );
    const entries = entriesIn(value);
    const picked = attribute ? (attribute.only ? readLiteral(entries, attribute.only) : []) : entries;
    if (PICKING.includes(name)) return entries;
    if (KEEPING.includes(name)) return value;
    switch (name) {
      case "default":
      case "d":
        return [...value, ...(given[0]?.value ?? [])];
      case "map": {
        const inner = given[0]?.only;
        return under(
          ENTRY,
          !attribute && isQuoted(inner) ? filtered(entries, unquoted(inner), given.slice(1)) : picked,
        );
      }
      case "sum":
        return picked;
      case "batch":
      case "slice":
        return under(ENTRY, value);
      case "groupby":
        return under(ENTRY, under("list", value));
      case "values":
        return under(
          ENTRY,
          below(value, (step) => step !== ENTRY),
        );
      default:
        return [];
    }
  }

  function primary(): KeyPath[] {
    const { text } = next();
    if (isName(text)) return lookup(text);
    if (!["(", "[", "{"].includes(text)) return [];
    const parts = argumentList();
    const all = parts.flatMap(({ value }) => value);
    if (text !== "{") return text === "(" && parts.length === 1 ? all : under(ENTRY, all);
    return parts.flatMap(({ only, endsWith }, index) =>
      endsWith === ":" && isQuoted(only) ? under(unquoted(only), parts[index + 1]?.value ?? []) : [],
    );
  }

  function operand(): KeyPath[] {
    let value = primary();
    for (;;) {
      const dot = skip(".");
      if (dot) {
        const token = next();
        value = read(value, token.text, (key) => {
          if (isName(key)) replaced.set(token, key);
          else replaced.set(dot, "").set(token, `[${quoted(key)}]`);
        });
      } else if (skip("[")) {
        const [index, ...slice] = argumentList();
        if (!slice.length) value = index?.only ? readLiteral(value, index.only) : below(value, () => true);
      } else if (skip("|")) {
        const name = next().text;
        value = filtered(value, name, skip("(") ? argumentList() : []);
      } else return value;
    }
  }

  /** Whatever the operators are, the result can only hold what the operands do. */
  function expression(): KeyPath[] {
    const value: KeyPath[] = [];
    let isCondition = false;
    while (!ENDS.includes(peek())) {
      if (peek() === "if" || peek() === "else") isCondition = next().text === "if";
      else if (skip("is")) at += peek() === "not" ? 2 : 1;
      else if (OPERATOR.test(peek())) next();
      else {
        const sought = peek(-1) === "in" ? tokens[at - (peek(-2) === "not" ? 3 : 2)] : undefined;
        const found = operand();
        if (isQuoted(sought)) readLiteral(found, sought);
        if (!isCondition) value.push(...found);
      }
    }
    return value;
  }

  const value = expression();
  const text = tokens.reduceRight((rest, token) => {
    const written = replaced.get(token);
    return written === undefined
      ? rest
      : rest.slice(0, token.from) + written + rest.slice(token.from + token.text.length);
  }, source);
  return { text, value };
}
