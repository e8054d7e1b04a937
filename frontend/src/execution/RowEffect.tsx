import { Anchor, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { StepRecord } from "../api/types";
import type { Place } from "../api/values";
import { formatCount, formatPlural } from "../ui/format";
import { Stored, Value } from "../values/Value";
import { ValueDialog } from "../values/ValueDialog";

type Account = Pick<NonNullable<StepRecord["rows"]>, "read" | "given" | "set_aside" | "reason">;

function describeChange({ read, given, reason }: Account): string {
  if (reason === "blank") return `${formatPlural(read, "row")} → ${formatPlural(given, "group")}`;
  return `${read === given ? "" : `${formatCount(read)} → `}${formatPlural(given, "row")}`;
}

export function describeSetAside({ set_aside, reason }: Pick<Account, "set_aside" | "reason">): string {
  const count = formatCount(set_aside);
  return {
    dropped: `${count} dropped`,
    duplicate: `${formatPlural(set_aside, "duplicate")} dropped`,
    unmatched: `${count} had no match`,
    blank: `${count} had a blank key`,
    empty: `${formatPlural(set_aside, "empty row")} dropped`,
  }[reason];
}

/** "200 → 190 rows · 10 duplicates dropped" */
export function describeEffect(rows: Account): string {
  return rows.set_aside > 0 ? `${describeChange(rows)} · ${describeSetAside(rows)}` : describeChange(rows);
}

function SetAside({ rows, place }: { rows: Account; place: Place }) {
  const list: Place = { ...place, part: "set_aside" };
  return (
    <Stored place={list}>
      {(listed) => {
        const { length } = listed as { length: number };
        return (
          <Stack gap="xs">
            <Text size="sm" c="dimmed">
              The first column is each row's number in the list that the step read.
              {length < rows.set_aside && ` Inside a loop only the first few are kept, here ${length}.`}
            </Text>
            <Value value={listed} place={list} look="main" />
          </Stack>
        );
      }}
    </Stored>
  );
}

/** What a list step did with its rows. Those that it set aside open in a dialog. */
export function RowEffect({ title, rows, place }: { title: string; rows: Account; place: Place }) {
  const [isOpen, setOpen] = useState(false);
  if (rows.set_aside === 0) return describeChange(rows);
  const setAside = describeSetAside(rows);
  return (
    <>
      {describeChange(rows)} ·{" "}
      <Anchor component="button" inherit underline="always" onClick={() => setOpen(true)}>
        {setAside}
      </Anchor>
      {isOpen && (
        <ValueDialog title={`${title}: ${setAside}`} onClose={() => setOpen(false)}>
          <SetAside rows={rows} place={place} />
        </ValueDialog>
      )}
    </>
  );
}
