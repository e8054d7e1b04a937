export const PASTED_NAME = "Pasted cells.tsv";

export function pastedFile(text: string): File {
  return new File([text], PASTED_NAME);
}

/** Copied cells or files. A word, or the JSON of copied steps, is not a list. */
export function filesInClipboard(clipboard: Pick<DataTransfer, "getData" | "files">): File[] {
  const text = clipboard.getData("text/plain");
  // A spreadsheet also offers a picture of its cells.
  const files = [...clipboard.files].filter(({ type }) => !type.startsWith("image/"));
  const isCells = /[\t\n]/.test(text.trim()) && !/^\s*[{[]/.test(text);
  return files.length || !isCells ? files : [pastedFile(text)];
}
