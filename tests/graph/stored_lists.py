from copy import deepcopy

from graph.datasets import Dataset


class StoredList(Dataset):
    """A dataset that counts the entries that it reads. Like real storage, it gives new objects each time."""

    def __init__(self, entries, page_size=4):
        super().__init__(len(entries))
        self.entries, self.page_size, self.entries_read = entries, page_size, 0

    def load(self, start, stop):
        self.entries_read += stop - start
        return deepcopy(self.entries[start:stop])
