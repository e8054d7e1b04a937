import { Menu } from "@mantine/core";

/** The part of a download menu that sets the Columns menu's choice aside. */
export function WhichColumns({ isAll, onChange }: { isAll: boolean; onChange: (isAll: boolean) => void }) {
  return (
    <>
      <Menu.Label>Columns</Menu.Label>
      <Menu.RadioGroup value={isAll ? "all" : "chosen"} onChange={(which) => onChange(which === "all")}>
        <Menu.RadioItem value="chosen">As in the table</Menu.RadioItem>
        <Menu.RadioItem value="all">All, by their usual names</Menu.RadioItem>
      </Menu.RadioGroup>
    </>
  );
}
