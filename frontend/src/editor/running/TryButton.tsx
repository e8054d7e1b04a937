import { Button, Menu } from "@mantine/core";
import { Check, ChevronDown, FlaskConical } from "lucide-react";
import { lazy, useEffect, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import type { SampleKind } from "../../api/trials";
import { OnDemand } from "../../ui/OnDemand";
import { Choice } from "./Choice";
import { useLaunch } from "./launch";
import { tryLabel } from "./sample";
import { useRunning } from "./store";

const SampleDialog = lazy(() => import("./SampleDialog"));

const KINDS: { kind: SampleKind; title: string; about: string }[] = [
  { kind: "first", title: "The first rows", about: "The quickest look, but often all alike." },
  { kind: "random", title: "Rows at random", about: "Always the same ones. Best for estimates." },
  { kind: "per_value", title: "Rows for each value", about: "Such as two of each category in a column." },
  { kind: "wrong", title: "The rows that were wrong", about: "To see whether an edit puts them right." },
  { kind: "picked", title: "Picked rows", about: "Those that you tick in a table." },
];

/** Tries the flow's sample, which its menu chooses. */
export function TryButton() {
  const launch = useLaunch();
  const sample = useRunning((running) => running.sample);
  const isTrying = useRunning(({ starting }) => starting?.action === "try");
  const [choosing, setChoosing] = useState<(typeof KINDS)[number]>();

  // "Try these rows" on a run's page opens the editor with this state, which a reload must not find again.
  const [{ state, search }, navigate] = [useLocation(), useNavigate()];
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each arrival
  useEffect(() => {
    if (!state?.startsTrial) return;
    navigate({ search }, { replace: true });
    launch({ action: "try" });
  }, [state]);

  return (
    <>
      <Menu width={300}>
        <Button.Group>
          <Button
            variant="default"
            h={32}
            px="sm"
            leftSection={<FlaskConical size={15} />}
            loading={isTrying}
            onClick={() => launch({ action: "try" })}
          >
            {tryLabel(sample)}
          </Button>
          <Menu.Target>
            <Button variant="default" h={32} px={6} aria-label="Choose the sample">
              <ChevronDown size={15} />
            </Button>
          </Menu.Target>
        </Button.Group>
        <Menu.Dropdown>
          {KINDS.map((each) => (
            <Choice
              key={each.kind}
              title={`${each.title}…`}
              icon={
                each.kind === sample?.kind ? (
                  <Check size={16} role="img" aria-label="Chosen" />
                ) : (
                  <span style={{ width: 16 }} />
                )
              }
              onClick={() => setChoosing(each)}
            >
              {each.about}
            </Choice>
          ))}
        </Menu.Dropdown>
      </Menu>
      <OnDemand>{choosing && <SampleDialog {...choosing} onClose={() => setChoosing(undefined)} />}</OnDemand>
    </>
  );
}
