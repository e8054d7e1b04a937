import { Badge, Button } from "@mantine/core";
import { Plug } from "lucide-react";
import type { ConnectionTest } from "../api/connections";
import type { Connection } from "../api/types";
import { useAction } from "../api/useAction";
import { type CardActions, ResourceCard } from "../resources/ResourceCard";
import { ErrorNotice } from "../ui/ErrorNotice";
import { TestResult } from "./TestResult";

interface Props extends CardActions {
  connection: Pick<Connection, "name" | "base_url" | "has_key" | "default_model" | "is_default" | "fault">;
  terms: string[];
  onTest?: () => Promise<ConnectionTest>;
}

export function ConnectionCard({ connection, terms, onTest, onEdit, onDelete }: Props) {
  const { name, base_url, has_key, default_model, is_default, fault } = connection;
  const test = useAction({ mutationFn: onTest });
  const facts = [base_url, default_model || "No default model", has_key ? "Key set" : "No key"];

  function edit() {
    test.reset();
    onEdit?.();
  }

  return (
    <ResourceCard
      name={name}
      icon={Plug}
      color="grape"
      tag={is_default && <Badge>Default</Badge>}
      facts={[facts, terms]}
      action={
        onTest && (
          <Button variant="default" size="xs" loading={test.isPending} onClick={() => test.mutate()}>
            Test
          </Button>
        )
      }
      onEdit={onEdit && edit}
      onDelete={onDelete}
    >
      {fault && !test.data && <ErrorNotice error={new Error(fault)} />}
      {test.error && <ErrorNotice error={test.error} />}
      {test.data && <TestResult result={test.data} model={default_model} />}
    </ResourceCard>
  );
}
