import { CloseButton, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useRef, useState } from "react";

const TYPING_MS = 300;
const LONGEST_SEARCH = 200;

interface Props {
  label: string;
  hotkey?: string;
  value: string;
  onSearch: (search: string) => void;
}

export function SearchBox({ label, hotkey, value, onSearch }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  const [applied, setApplied] = useState(value);
  if (value !== applied) {
    setApplied(value);
    if (value !== typed.trim()) setTyped(value);
  }
  const search = useDebouncedCallback(
    (text: string) => text.trim() !== value && onSearch(text.trim()),
    TYPING_MS,
  );
  useHotkeys(hotkey ? [[hotkey, () => input.current?.select()]] : []);

  function type(text: string): void {
    setTyped(text);
    search(text);
    if (!text) search.flush();
  }

  return (
    <TextInput
      ref={input}
      role="searchbox"
      aria-label={label}
      aria-keyshortcuts={hotkey}
      placeholder={label}
      size="xs"
      w={220}
      styles={{ input: { height: 32, fontSize: "var(--mantine-font-size-sm)" } }}
      maxLength={LONGEST_SEARCH}
      leftSection={<Search size={14} />}
      rightSection={typed && <CloseButton size="sm" aria-label="Clear the search" onClick={() => type("")} />}
      value={typed}
      onChange={(event) => type(event.target.value)}
      onKeyDown={({ key }) => {
        if (key === "Enter") search.flush();
        if (key === "Escape") type("");
      }}
    />
  );
}
