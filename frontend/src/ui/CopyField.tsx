import { Button, Group, Textarea } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";

/** Text that is there to be taken elsewhere. */
export function CopyField({ label, value }: { label: string; value: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState<string>();
  function copy() {
    field.current?.select();
    // Unlike navigator.clipboard, this also works without HTTPS.
    if (document.execCommand("copy")) setCopied(value);
  }
  return (
    <Group gap="xs" align="end" wrap="nowrap">
      <Textarea
        ref={field}
        label={label}
        value={value}
        readOnly
        autosize
        maxRows={8}
        flex={1}
        styles={{
          input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12, wordBreak: "break-all" },
        }}
      />
      <Button
        variant="default"
        w={100}
        px={0}
        aria-label={`${copied === value ? "Copied" : "Copy"} ${label.toLowerCase()}`}
        leftSection={copied === value ? <Check size={15} /> : <Copy size={15} />}
        onClick={copy}
      >
        {copied === value ? "Copied" : "Copy"}
      </Button>
    </Group>
  );
}
