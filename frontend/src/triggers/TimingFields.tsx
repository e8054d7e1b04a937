import { Group, NativeSelect, NumberInput, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { errorAt } from "../api/client";
import { type Timing, useTimes } from "../api/triggers";
import { formatMoment } from "./describe";
import { changeRhythm, cronOf, type Rhythm, rhythmOf } from "./schedule";

const EVERY = [
  { value: "hour", label: "Every hour" },
  { value: "day", label: "Every day" },
  { value: "weekday", label: "Monday to Friday" },
  { value: "week", label: "Every week" },
  { value: "custom", label: "By a cron expression" },
];
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function TimingFields({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }) {
  const [rhythm, setRhythm] = useState(() => rhythmOf(timing.cron));
  const [zones] = useState(() => [
    ...new Set([timing.time_zone, "UTC", ...Intl.supportedValuesOf("timeZone")]),
  ]);
  const [settled] = useDebouncedValue(timing, 250);
  const { data: next, error } = useTimes(settled);

  function change(changed: Rhythm) {
    setRhythm(changed);
    onChange({ ...timing, cron: cronOf(changed) });
  }

  return (
    <>
      <Group grow align="start" gap="sm">
        <NativeSelect
          label="Run"
          data={EVERY}
          data-autofocus
          value={rhythm.every}
          onChange={({ target }) => change(changeRhythm(rhythm, target.value as Rhythm["every"]))}
        />
        {rhythm.every === "week" && (
          <NativeSelect
            label="On"
            data={WEEKDAYS.map((label, day) => ({ value: String(day), label }))}
            value={rhythm.weekday}
            onChange={({ target }) => change({ ...rhythm, weekday: Number(target.value) })}
          />
        )}
        {"time" in rhythm && (
          <TextInput
            label="At"
            type="time"
            required
            withAsterisk={false}
            value={rhythm.time}
            onChange={({ target }) => change({ ...rhythm, time: target.value })}
          />
        )}
        {rhythm.every === "hour" && (
          <NumberInput
            label="At minute"
            min={0}
            max={59}
            clampBehavior="strict"
            allowDecimal={false}
            hideControls
            defaultValue={rhythm.minute}
            onChange={(minute) => change({ ...rhythm, minute: Number(minute) })}
          />
        )}
        {rhythm.every === "custom" && (
          <TextInput
            label="Cron expression"
            placeholder="*/15 9-17 * * 1-5"
            required
            withAsterisk={false}
            spellCheck={false}
            value={rhythm.cron}
            error={Boolean(errorAt(error, "cron"))}
            onChange={({ target }) => change({ ...rhythm, cron: target.value })}
          />
        )}
      </Group>
      <NativeSelect
        label="Time zone"
        data={zones}
        value={timing.time_zone}
        onChange={({ target }) => onChange({ ...timing, time_zone: target.value })}
      />
      <Text size="sm" c={error ? "var(--mantine-color-error)" : "dimmed"} role="status" mih={40}>
        {error
          ? (errorAt(error, "cron") ?? errorAt(error, "time_zone") ?? error.message)
          : next &&
            timing.cron &&
            `${next.in_words}. Next: ${next.times.map((time) => formatMoment(time, settled.time_zone)).join("; ")}.`}
      </Text>
    </>
  );
}
