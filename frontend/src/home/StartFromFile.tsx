import { Group, Text, ThemeIcon, Title } from "@mantine/core";
import { ClipboardPaste, FileSpreadsheet, FileUp, FolderOpen } from "lucide-react";
import { lazy, useState } from "react";
import { ChooseFilesButton, PasteCellsButton } from "../files/FileButtons";
import { FileDrop } from "../files/FileDrop";
import { isFlowFile } from "../flows/flowFiles";
import { Loading } from "../ui/Loading";
import { OnDemand } from "../ui/OnDemand";
import classes from "./StartFromFile.module.css";

const FileFlowDialog = lazy(() => import("./FileFlowDialog"));

const STEPS = [
  ["Write one prompt", "Click a column to put it in."],
  ["Try three rows", "See the answers, and the full cost."],
  ["Run them all", "Get your sheet back, with the answers."],
];

interface Props {
  /** For someone who has no flow yet. */
  isWelcome: boolean;
  onFlowFile: (file: File) => void;
}

export function StartFromFile({ isWelcome, onFlowFile }: Props) {
  const [files, setFiles] = useState<File[]>();

  async function take(given: File[]) {
    const [first, second] = given;
    if (first && !second && (await isFlowFile(first))) onFlowFile(first);
    else setFiles(given);
  }

  return (
    <section className={classes.zone} data-welcome={isWelcome || undefined} aria-label="Start from a file">
      <div className={classes.invitation}>
        <ThemeIcon size={isWelcome ? 52 : 40} radius="lg" aria-hidden>
          <FileSpreadsheet size={isWelcome ? 26 : 20} />
        </ThemeIcon>
        <div className={classes.words}>
          <Title order={isWelcome ? 1 : 2}>Drop a spreadsheet or documents to start a flow</Title>
          <Text c="dimmed" size={isWelcome ? "md" : "sm"} mt={isWelcome ? 6 : 2}>
            {isWelcome && "A flow runs the same steps on every row. "}
            Excel, CSV, JSON, PDF, Word, scans, a zip or a folder.
          </Text>
        </div>
        <Group gap="xs" justify="center">
          <ChooseFilesButton leftSection={<FileUp size={15} />} onFiles={take}>
            Choose files
          </ChooseFilesButton>
          <ChooseFilesButton ofFolder variant="default" leftSection={<FolderOpen size={15} />} onFiles={take}>
            Choose a folder
          </ChooseFilesButton>
          <PasteCellsButton variant="default" leftSection={<ClipboardPaste size={15} />} onFiles={take}>
            Paste cells
          </PasteCellsButton>
        </Group>
      </div>
      {isWelcome && (
        <ol className={classes.steps}>
          {STEPS.map(([title, text]) => (
            <li key={title}>
              <Text fw={600}>{title}</Text>
              <Text size="sm" c="dimmed">
                {text}
              </Text>
            </li>
          ))}
        </ol>
      )}
      <FileDrop label="Drop to start a flow" onFiles={take} />
      {files && (
        <OnDemand fallback={<Loading />}>
          <FileFlowDialog files={files} onClose={() => setFiles(undefined)} />
        </OnDemand>
      )}
    </section>
  );
}
