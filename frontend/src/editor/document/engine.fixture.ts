// Lets a test of the editor ask the real engine what its documents compute.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export type Computed = {
  status: "succeeded" | "partial" | "failed" | "refused";
  error: string | null;
  prompts: string[];
  output: unknown;
};

const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

export function compute(documents: unknown[]): Computed[] {
  const input = JSON.stringify(documents);
  const options = { cwd: ROOT, input, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return JSON.parse(execFileSync(`${ROOT}.venv/bin/python`, ["-m", "tests.compute"], options));
}
