import { Code } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { deleteSecret, type Secret, useEnvironmentSecrets, useSecrets } from "../api/secrets";
import { DeleteDialog } from "../resources/DeleteDialog";
import { ResourceCard } from "../resources/ResourceCard";
import { ResourcePage, useResourceList } from "../resources/ResourcePage";
import { useRoles } from "../shell/workspaces";
import { ErrorNotice } from "../ui/ErrorNotice";
import { SecretDialog } from "./SecretDialog";

const INVITATION = {
  icon: KeyRound,
  title: "No secrets yet",
  text: "Keep a service’s key here, encrypted, and insert it in an HTTP request by its name.",
};

function describeHosts(hosts: string[]): string {
  if (hosts.length === 0) return "Only for hosts that are written in a flow";
  return hosts.includes("*") ? "For any host" : `Only for ${hosts.join(", ")}`;
}

function headingFor(name: string) {
  return { name, icon: KeyRound, color: "cyan", tag: <Code>{`{{ secrets.${name} }}`}</Code> };
}

export function SecretsPage() {
  const secrets = useSecrets();
  const environment = useEnvironmentSecrets();
  const { editable } = useRoles();
  const { dialog, add, close, actionsFor, placeOf } = useResourceList<Secret>();
  const isReplaced = (name: string) =>
    secrets.data?.some((stored) => stored.name === name && stored.workspace === environment.data?.workspace);
  return (
    <ResourcePage
      noun="secret"
      title="Secrets"
      about="Keys and tokens for HTTP requests. Flows and runs hold a secret’s name, never its value."
      queries={[secrets, environment]}
      invitation={secrets.data?.length === 0 && environment.data?.names.length === 0 && INVITATION}
      onAdd={add}
    >
      {secrets.data?.map((stored) => (
        <ResourceCard
          key={stored.id}
          facts={[[placeOf(stored.workspace), describeHosts(stored.hosts)]]}
          {...headingFor(stored.name)}
          {...actionsFor(stored)}
        >
          {stored.fault && <ErrorNotice error={new Error(stored.fault)} />}
        </ResourceCard>
      ))}
      {environment.data?.names.map((name) => (
        <ResourceCard
          key={name}
          facts={[
            [
              placeOf(environment.data.workspace),
              isReplaced(name)
                ? "Not used, since a stored secret has its name"
                : describeHosts(environment.data.hosts[name] ?? []),
            ],
            [`Set by LOOPSTUDIO_SECRET_${name} and LOOPSTUDIO_HOSTS_${name} where the studio starts`],
          ]}
          {...headingFor(name)}
        >
          {environment.data.faults[name] && <ErrorNotice error={new Error(environment.data.faults[name])} />}
        </ResourceCard>
      ))}
      {dialog?.kind === "edit" && (
        <SecretDialog stored={dialog.stored} workspaces={editable} onClose={close} />
      )}
      {dialog?.kind === "delete" && (
        <DeleteDialog
          name={dialog.stored.name}
          consequence="Flows that read it cannot run until you add it again."
          onDelete={(force) => deleteSecret(dialog.stored.id, force)}
          onClose={close}
        />
      )}
    </ResourcePage>
  );
}
