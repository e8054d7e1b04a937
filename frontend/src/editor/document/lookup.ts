/** Finds a list's entries by a key. Edits never change a list, so each one is indexed once. */
export function lookupBy<Entry, Key>(keyOf: (entry: Entry) => Key) {
  const indexes = new WeakMap<Entry[], Map<Key, Entry[]>>();
  return (list: Entry[], key: Key): Entry[] => {
    let index = indexes.get(list);
    if (!index) {
      index = new Map();
      for (const entry of list) {
        const group = index.get(keyOf(entry));
        if (group) group.push(entry);
        else index.set(keyOf(entry), [entry]);
      }
      indexes.set(list, index);
    }
    return [...(index.get(key) ?? [])];
  };
}
