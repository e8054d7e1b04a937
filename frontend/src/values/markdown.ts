/** Marks that plain text seldom has. A stray `*`, `#` or `_` is none of them. */
const SIGNS = [
  // A heading, but not "# of rows" or a line by itself.
  /(?:^|\n\n)# [^\p{Ll}\s#][^\n]*\n+[^\n]/u,
  /^#{2,6} [^\s#]/m,
  // The rule under a table's header.
  /^(?=[^|\n]*\|)(?=[^-\n]*-)[ |:-]{3,}$/m,
  /^```/m,
  // Two entries of a list.
  /^[-*] \S.*\n{1,2} *[-*] \S/m,
  /^1\. \S.*\n{1,2} *2\. \S/m,
  /(?<![*\w/])\*\*[^*\s/](?:[^*\n]{0,500}[^*\s/])?\*\*(?![*\w/])/,
  /\[[^[\]\n]{1,500}\]\(https?:\/\/[^\s)]{1,2000}\)/,
];
const ANOTHER_FORMAT = /^\s*(?:<!doctype|<html|<\?xml|#!|\{\s*"|\[\s*[{"])/i;
const SEARCHED = 100_000;

export function isMarkdown(text: string): boolean {
  const start = text.slice(0, SEARCHED).replaceAll("\r\n", "\n").trimStart();
  return !ANOTHER_FORMAT.test(start) && SIGNS.some((sign) => sign.test(start));
}

/** Shorter plain text is an answer or a label. */
const SHORTEST_PROSE = 300;

/** Whether it is there to be read from top to bottom. */
export function isReport(text: string): boolean {
  return isMarkdown(text) || (text.length >= SHORTEST_PROSE && !ANOTHER_FORMAT.test(text));
}
