import { TextInput, Title } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useRef, useState } from "react";
import { nameRun } from "../../api/scores";
import type { Run } from "../../api/types";
import { runQuery } from "../../execution/queries";
import { notifyError } from "../../ui/ErrorNotice";
import { IconButton } from "../../ui/IconButton";

const LONGEST_NAME = 100;

/** The run's number and its name, which an editor changes in place. */
export function RunName({ run }: { run: Run }) {
  const queryClient = useQueryClient();
  const [isEditing, setEditing] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const naming = useMutation({
    mutationFn: (name: string) => nameRun(run.id, name),
    onSuccess: ({ name }) =>
      queryClient.setQueryData(runQuery(run.id).queryKey, (was) => was && { ...was, name }),
    onError: notifyError,
  });
  const name = naming.isPending ? naming.variables : run.name;
  return (
    <>
      <Title order={1} fz="lg" style={{ overflowWrap: "anywhere" }}>
        Run {run.number}
        {name && !isEditing && ` · ${name}`}
      </Title>
      {isEditing && (
        <TextInput
          aria-label="Name of the run"
          placeholder="Such as “Shorter prompt”"
          size="xs"
          w={240}
          maxLength={LONGEST_NAME}
          autoFocus
          defaultValue={name}
          onFocus={({ target }) => target.select()}
          onBlur={({ target }) => {
            setEditing(false);
            if (target.value.trim() !== name) naming.mutate(target.value.trim());
          }}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing || !["Enter", "Escape"].includes(event.key)) return;
            // Otherwise Enter would press the button that takes the focus, and Escape close the drawer too.
            event.preventDefault();
            event.stopPropagation();
            if (event.key === "Escape") event.currentTarget.value = name;
            button.current?.focus();
          }}
        />
      )}
      {run.can_edit && (
        <IconButton
          ref={button}
          label={name ? "Rename the run" : "Name the run"}
          Icon={Pencil}
          size="sm"
          ml={-6}
          onClick={() => setEditing(true)}
        />
      )}
    </>
  );
}
