export const PASTED_NAME = "Pasted cells.tsv";

export function pastedFile(text: string): File {
  return new File([text], PASTED_NAME);
}

/** Copied cells or files. A word, or the JSON of copied steps, is not a list. */
export function filesInClipboard(clipboard: Pick<DataTransfer, "getData" | "files">): File[] {
  const text = clipboard.getData("text/plain");
  if (/^\s*[{[]/.test(text)) return [];
  // A spreadsheet also offers a picture of its cells, so the text comes first.
  if (/\S\s*[\t\n]\s*\S/.test(text) && (text.includes("\t") || !clipboard.files.length)) {
    return [pastedFile(text)];
  }
  return [...clipboard.files].filter(({ type }) => !type.startsWith("image/"));
}
