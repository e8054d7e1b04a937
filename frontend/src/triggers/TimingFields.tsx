import { Group, NativeSelect, NumberInput, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { errorAt } from "../api/client";
import { type Timing, useTimes } from "../api/triggers";
import { formatTime } from "./describe";
import { changeSchedule, cronOf, type Schedule, scheduleOf } from "./schedule";

const EVERY = [
  { value: "hour", label: "Every hour" },
  { value: "day", label: "Every day" },
  { value: "weekday", label: "Monday to Friday" },
  { value: "week", label: "Every week" },
  { value: "custom", label: "By a cron expression" },
];
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function TimingFields({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }) {
  const [schedule, setSchedule] = useState(() => scheduleOf(timing.cron));
  const [zones] = useState(() => [
    ...new Set([timing.time_zone, "UTC", ...Intl.supportedValuesOf("timeZone")]),
  ]);
  const [settled] = useDebouncedValue(timing, 250);
  const { data: next, error } = useTimes(settled);

  function change(changed: Schedule) {
    setSchedule(changed);
    onChange({ ...timing, cron: cronOf(changed) });
  }

  return (
    <>
      <Group grow align="start" gap="sm">
        <NativeSelect
          label="Run"
          data={EVERY}
          data-autofocus
          value={schedule.every}
          onChange={({ target }) => change(changeSchedule(schedule, target.value as Schedule["every"]))}
        />
        {schedule.every === "week" && (
          <NativeSelect
            label="On"
            data={WEEKDAYS.map((label, day) => ({ value: String(day), label }))}
            value={schedule.weekday}
            onChange={({ target }) => change({ ...schedule, weekday: Number(target.value) })}
          />
        )}
        {"time" in schedule && (
          <TextInput
            label="At"
            type="time"
            required
            withAsterisk={false}
            value={schedule.time}
            onChange={({ target }) => change({ ...schedule, time: target.value })}
          />
        )}
        {schedule.every === "hour" && (
          <NumberInput
            label="At minute"
            min={0}
            max={59}
            clampBehavior="strict"
            allowDecimal={false}
            hideControls
            defaultValue={schedule.minute}
            onChange={(minute) => change({ ...schedule, minute: Number(minute) })}
          />
        )}
        {schedule.every === "custom" && (
          <TextInput
            label="Cron expression"
            placeholder="*/15 9-17 * * 1-5"
            required
            withAsterisk={false}
            spellCheck={false}
            value={schedule.cron}
            error={Boolean(errorAt(error, "cron"))}
            onChange={({ target }) => change({ ...schedule, cron: target.value })}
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
            `${next.in_words}. Next: ${next.times.map((time) => formatTime(time, settled.time_zone)).join("; ")}.`}
      </Text>
    </>
  );
}
