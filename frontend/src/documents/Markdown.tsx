import MarkdownIt, { type StateCore, type StateInline, type Token } from "markdown-it";
import { createElement, Fragment, memo, type ReactNode } from "react";
import classes from "./Markdown.module.css";

/** What Markdown would take for emphasis, though nobody means it so. */
const NO_EMPHASIS = new RegExp(
  [
    // A masked number: ****1234****
    /\*{4,}/,
    // Arithmetic: 2*3*4, x**2, (a)*(b)
    /(?<=[A-Za-z\d])\*+(?=[A-Za-z\d])|(?<=\))\*+(?=\()/,
    // A pattern of files, or a comment: src/**/*.py, *.*, /* so */
    /(?<=\/)\*+(?=[./\s]|$)|(?<![^\s/])\*+(?=\/)|\*\.\*/,
    // A name in a program: __init__
    /__\w+__/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "y",
);

function keepMarks(state: StateInline, silent: boolean): boolean {
  NO_EMPHASIS.lastIndex = state.pos;
  const marks = NO_EMPHASIS.exec(state.src)?.[0];
  if (!marks || state.pos + marks.length > state.posMax) return false;
  if (!silent) state.pending += marks;
  state.pos += marks.length;
  return true;
}

/** Markdown drops the cells that a row has beyond its header's. Such a table is shown as it is written instead. */
function keepCells(state: StateCore): void {
  const lines = state.src.split("\n");
  const cellsIn = (line = "") =>
    line
      .replace(/^\s*\|/, "")
      .replaceAll("\\|", "_")
      .split("|")
      .findLastIndex((cell) => cell.trim()) + 1;
  let isInside = false;
  state.tokens = state.tokens.filter((token) => {
    if (isInside) {
      isInside = token.type !== "table_close";
      return false;
    }
    const rows = token.type === "table_open" && token.map ? lines.slice(...token.map) : [];
    const width = cellsIn(rows[1]);
    if (rows.length > 0) token.meta = { columns: width };
    isInside = rows.some((row) => cellsIn(row) > width);
    if (isInside) Object.assign(token, { type: "fence", nesting: 0, content: rows.join("\n") });
    return true;
  });
}

function parser(rules: string[]) {
  const markdown = new MarkdownIt("zero", { maxNesting: 100 }).enable(rules);
  markdown.core.ruler.after("block", "keep_cells", keepCells);
  markdown.inline.ruler.before("emphasis", "keep_marks", keepMarks);
  // Every address is parsed, so that `partOf` alone decides what becomes of it.
  markdown.validateLink = () => true;
  return markdown;
}

// HTML is never parsed, and so stays text. Nor are indented code and definitions of links, since any indented line
// would be the first, and a line such as "[Note]: urgent" would vanish as the second.
const OUTLINE = ["heading", "table", "emphasis"];
const BLOCKS = ["list", "blockquote", "fence", "hr"];
const INLINES = ["newline", "escape", "entity", "backticks", "strikethrough", "link", "image", "autolink"];
const PARSERS = { outline: parser(OUTLINE), all: parser([...OUTLINE, ...BLOCKS, ...INLINES]) };

/** So many columns of numbers fit across a landscape page. A table with more is scaled down. */
const PRINTED_COLUMNS = 15;

const LEADS_OUT = /^(https?:\/\/|mailto:)/i;

/** `token` opened the element that holds those children. Only the attributes named here reach the page. */
function partOf(token: Token, children: ReactNode[]): ReactNode {
  const href = String(token.attrGet("href"));
  if (token.hidden || (token.tag === "a" && !LEADS_OUT.test(href)))
    return createElement(Fragment, null, children);
  switch (token.tag) {
    case "a":
      return createElement(
        "a",
        { href, title: href, target: "_blank", rel: "noopener noreferrer" },
        children,
      );
    case "li":
      // Markdown would number the list anew.
      return createElement("li", { value: token.info || undefined }, children);
    case "th":
    case "td":
      return createElement(token.tag, { "data-align": token.attrGet("style") }, children);
    case "table": {
      const columns = Number(token.meta?.columns);
      const style = columns > PRINTED_COLUMNS ? { "--print-zoom": PRINTED_COLUMNS / columns } : undefined;
      return createElement(
        "div",
        { className: classes.scrolls, tabIndex: 0, style },
        <table>{children}</table>,
      );
    }
    default:
      return createElement(token.tag, null, children);
  }
}

/** With its sign, separators and unit, or a date. Its length is limited, so that a run of digits can still wrap. */
const NUMBER =
  /([-+−(]?\p{Sc}?\d(?:[\d.,:/'’-]|[ \u00a0\u202f](?=\d{3}(?!\d))){0,39}(?:e[-+]?\d{1,3})?[%)\p{Sc}]?)/u;

function withWholeNumbers(text: string): ReactNode[] {
  return text
    .split(NUMBER)
    .map((part, at) =>
      at % 2 && part.length > 1 ? createElement("span", { key: at, className: classes.number }, part) : part,
    );
}

function leafOf(token: Token, inCell: boolean): ReactNode {
  switch (token.type) {
    case "inline":
      return nodesOf(token.children ?? [], inCell);
    case "softbreak":
    case "hardbreak":
      return "\n";
    case "hr":
      return <hr />;
    case "fence":
      return <pre>{token.content}</pre>;
    case "code_inline":
      return <code>{token.content}</code>;
    case "image":
      return <span className={classes.picture}>[Picture{token.content && `: ${token.content}`}]</span>;
    default:
      // A table's cell has no other way to break a line.
      return inCell ? withWholeNumbers(token.content.replace(/<br ?\/?>/g, "\n")) : token.content;
  }
}

/** The tokens are flat, with one at the start and one at the end of each element. */
function nodesOf(tokens: Token[], inCell = false): ReactNode[] {
  const around: [Token, ReactNode[]][] = [];
  let nodes: ReactNode[] = [];
  const add = (node: ReactNode) => nodes.push(<Fragment key={nodes.length}>{node}</Fragment>);
  for (const token of tokens) {
    if (token.nesting > 0) {
      around.push([token, nodes]);
      nodes = [];
    } else if (token.nesting < 0) {
      const [children, [opening, outer]] = [nodes, around.pop() as [Token, ReactNode[]]];
      nodes = outer;
      add(partOf(opening, children));
    } else add(leafOf(token, inCell || /^t[hd]$/.test(around.at(-1)?.[0].tag ?? "")));
  }
  return nodes;
}

interface Props {
  text: string;
  /** `outline` takes only headings, tables and emphasis, for a document against which people check values. */
  marks?: keyof typeof PARSERS;
}

/** It loads nothing and runs nothing: a picture is its description, and a tag is text. */
export default memo(function Markdown({ text, marks = "all" }: Props) {
  return <div className={classes.markdown}>{nodesOf(PARSERS[marks].parse(text, {}))}</div>;
});
