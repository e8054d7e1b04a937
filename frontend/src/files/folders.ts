import { setFolder } from "../api/files";

/** As the server allows. */
export const MOST_FILES = 5000;

const settled = <T>(ask: (resolve: (value: T) => void, reject: (error: unknown) => void) => void) =>
  new Promise<T>(ask);

async function collect(entry: FileSystemEntry, found: File[]): Promise<void> {
  if (found.length > MOST_FILES) return;
  if (entry.isFile) {
    const file = await settled<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    setFolder(file, entry.fullPath.split("/").slice(1, -1).join("/"));
    found.push(file);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A reader gives a hundred entries at a time, and none at the end.
  for (;;) {
    const entries = await settled<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!entries.length) return;
    for (const each of entries) if (!each.name.startsWith(".")) await collect(each, found);
  }
}

/** With the files inside its folders. Call it during the drop event, after which the browser empties `dropped`. */
export async function filesIn(dropped: DataTransfer): Promise<File[]> {
  const entries = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...dropped.files];
  const found: File[] = [];
  for (const entry of entries) await collect(entry, found);
  if (!found.length) throw new Error("The folder holds no files, but for hidden ones.");
  return found;
}
