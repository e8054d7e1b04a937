/** A `{{ }}` in a template: `from` and `to` include the braces. */
type Span = { from: number; to: number };

export const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const NAME = String.raw`[\p{XIDS}_]\p{XIDC}*`;
const BRACES = new RegExp(`${QUOTED}|[{}]`, "gsu");
export const TOKENS = new RegExp(String.raw`${QUOTED}|\d\w*|${NAME}|[=!<>]=|\S`, "gsu");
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

/** The name to read in place of this one, if another. */
export type Renamer = (name: string) => string | undefined;

function renameInExpression(expression: string, rename: Renamer): string {
  let [previous, beforeThat] = ["", ""];
  return expression.replace(TOKENS, (token, index: number) => {
    const isKeyFilterOrTest =
      [".", "|", "is"].includes(previous) || (beforeThat === "is" && previous === "not");
    [previous, beforeThat] = [token, previous];
    if (isKeyFilterOrTest || !isName(token)) return token;
    const isArgumentName = /^\s*=(?!=)/.test(expression.slice(index + token.length));
    return (!isArgumentName && rename(token)) || token;
  });
}

/** Changes what stands between each pair of braces. */
export function mapExpressions(text: string, change: (expression: string) => string): string {
  return expressionSpans(text).reduceRight(
    (rest, { from, to }) =>
      rest.slice(0, from + 2) + change(text.slice(from + 2, to - 2)) + rest.slice(to - 2),
    text,
  );
}

/** Rewrites the places where a template reads a name, and nothing that merely looks like it. */
export function renameInTemplate(text: string, rename: Renamer): string {
  return mapExpressions(text, (expression) => renameInExpression(expression, rename));
}
