/** Two texts, cut into what they begin with, what differs, and what they end with. Words are kept whole. */
export function changedPart(before: string, after: string) {
  const [old, now] = [before, after].map((text) => text.split(/(?<=\s)|(?=\s)/)) as [string[], string[]];
  const shorter = Math.min(old.length, now.length);
  let start = 0;
  while (start < shorter && old[start] === now[start]) start++;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = (words: string[]) => words.slice(start, words.length - end).join("");
  return {
    opening: old.slice(0, start).join(""),
    removed: middle(old),
    added: middle(now),
    ending: old.slice(old.length - end).join(""),
  };
}
