/** A `{{ }}` in a template: `from` and `to` include the braces. */
type Span = { from: number; to: number };

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const BRACES = new RegExp(`${QUOTED}|[{}]`, "gsu");
const NAMES = new RegExp(String.raw`${QUOTED}|\d[\w]*|${NAME}`, "gsu");
const WHOLE_NAME = new RegExp(`^${NAME}$`, "u");

/** An expression ends at the first `}}` outside its own quotes and braces. */
function closingOf(text: string, from: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(from).matchAll(BRACES)) {
    if (token === "{") depth += 1;
    else if (token === "}" && depth > 0) depth -= 1;
    else if (text.startsWith("}}", from + index)) return from + index + 2;
  }
  return undefined;
}

export function expressionSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (let from = text.indexOf("{{"); from >= 0; ) {
    const to = closingOf(text, from + 2);
    if (to === undefined) break;
    spans.push({ from, to });
    from = text.indexOf("{{", to);
  }
  return spans;
}

/** The expression of a text that is exactly one `{{ }}`. */
export function soleExpression(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  const [span] = expressionSpans(value);
  return span?.from === 0 && span.to === value.length ? value.slice(2, -2).trim() : undefined;
}

export function template(expression: string): string {
  return `{{ ${expression} }}`;
}

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

/** Old names, and the new name of each. */
export type Renames = ReadonlyMap<string, string>;

function renameInExpression(expression: string, renames: Renames): string {
  return expression.replace(NAMES, (token, index: number) => {
    const to = renames.get(token);
    if (to === undefined) return token;
    const isKeyFilterOrTest = /(?:[.|]|\bis(?:\s+not)?)\s*$/.test(expression.slice(0, index));
    const isArgumentName = /^\s*=(?!=)/.test(expression.slice(index + token.length));
    return isKeyFilterOrTest || isArgumentName ? token : to;
  });
}

/** Rewrites the places where a template reads a name, and nothing that merely looks like it. */
export function renameInTemplate(text: string, renames: Renames): string {
  return expressionSpans(text).reduceRight(
    (rest, span) =>
      rest.slice(0, span.from) +
      renameInExpression(rest.slice(span.from, span.to), renames) +
      rest.slice(span.to),
    text,
  );
}
