import { Group, Pagination } from "@mantine/core";
import { useEffect } from "react";

interface Props {
  count: number;
  size: number;
  offset: number;
  onChange: (offset: number) => void;
}

export function Pager({ count, size, offset, onChange }: Props) {
  const last = Math.max(0, Math.ceil(count / size) - 1) * size;
  // A list can shrink until the page that was open is gone.
  useEffect(() => {
    if (offset > last) onChange(last);
  });
  if (count <= size) return null;
  return (
    <Group component="nav" aria-label="Pages" justify="center" p="xs">
      <Pagination
        size="sm"
        total={Math.ceil(count / size)}
        value={offset / size + 1}
        onChange={(page) => onChange((page - 1) * size)}
        getControlProps={(control) => ({ "aria-label": `Go to the ${control} page` })}
      />
    </Group>
  );
}
