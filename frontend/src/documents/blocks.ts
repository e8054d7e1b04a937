export type Block = { text: string } | { heading: string } | { rows: string[][] };

const isRow = (line = "") => line.startsWith("|") && line.trimEnd().endsWith("|");
const isRule = (line = "") => isRow(line) && line.includes("-") && !/[^\s|:-]/.test(line);

function cellsOf(line: string): string[] {
  const cells = line.trimEnd().slice(1, -1);
  return cells.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|").replaceAll("<br>", "\n"));
}

/**
 * Markdown's headings and tables, and the rest as it is written. A whole renderer would number lists anew and take
 * the stars out of 2*3*4, and people check values against this.
 */
export function blocksOf(markdown: string): Block[] {
  const lines = markdown.split("\n");
  const blocks: Block[] = [];
  let text: string[] = [];
  const add = (...block: Block[]) => {
    if (text.some((line) => line.trim()))
      blocks.push({ text: text.join("\n").replace(/^\n+/, "").trimEnd() });
    blocks.push(...block);
    text = [];
  };
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isRow(line) && isRule(lines[at + 1])) {
      const rows = [cellsOf(line)];
      for (at++; isRow(lines[at + 1]); at++) rows.push(cellsOf(lines[at + 1] ?? ""));
      add({ rows });
    } else if (/^#{1,6} /.test(line)) add({ heading: line.replace(/^#+ /, "") });
    else text.push(line);
  }
  add();
  return blocks;
}
