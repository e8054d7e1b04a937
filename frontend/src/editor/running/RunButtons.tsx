import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { isLoop } from "../document/model";
import { useEditor, useEditorState } from "../state/editor";
import { launch, type RunRequest } from "./launch";
import { RunDialog } from "./RunDialog";

const TRIAL_ITEMS = 3;
const TRY = `Try ${TRIAL_ITEMS} items`;
const RUN = "Run all";

export function RunButtons() {
  const editor = useEditor();
  const navigate = useNavigate();
  const hasLoop = useEditorState((state) => state.flow.nodes.some(isLoop));
  const [isAsking, setAsking] = useState(false);
  const start = useMutation({ mutationFn: (request: RunRequest) => launch(editor, request) });
  const trial = start.variables?.trial;
  const attempt = (request: RunRequest) =>
    start.mutate(request, { onSettled: (run) => (run ? navigate(`/runs/${run.id}`) : setAsking(true)) });
  return (
    <>
      {hasLoop && (
        <Button
          variant="default"
          h={32}
          px="sm"
          leftSection={<FlaskConical size={15} />}
          loading={start.isPending && trial !== undefined}
          disabled={start.isPending}
          onClick={() => attempt({ trial: TRIAL_ITEMS, inputs: {} })}
        >
          {TRY}
        </Button>
      )}
      <Button
        h={32}
        px="sm"
        leftSection={<Play size={15} />}
        loading={start.isPending && trial === undefined}
        disabled={start.isPending}
        onClick={() => attempt({ inputs: {} })}
      >
        {RUN}
      </Button>
      {isAsking && (
        <RunDialog
          action={trial === undefined ? RUN : TRY}
          error={start.error}
          isStarting={start.isPending}
          onStart={(inputs) => attempt({ trial, inputs })}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
