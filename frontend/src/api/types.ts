export interface Page<T> {
  count: number;
  results: T[];
}

export interface Session {
  user: { username: string; is_staff: boolean } | null;
  workspaces: { id: number; name: string; role: "editor" | "reviewer" | "viewer" }[];
  needs_setup: boolean;
}

export interface Kind {
  name: string;
  title: string;
  description: string;
  group: string;
  icon: string;
  color: string;
  ports: string[];
  ports_from: string | null;
  summary: string | null;
  top_level_only: boolean;
  initial: Record<string, unknown>;
  /** A JSON Schema. */
  settings: unknown;
}

export interface Catalogue {
  kinds: Kind[];
  /** A JSON Schema. */
  policies: unknown;
}

export interface Problem {
  code: string;
  severity: "error" | "warning";
  node: string | null;
  message: string;
}

export interface Attachment {
  input: string;
  name: string;
  rows: number;
  columns: string[];
  preview: unknown[];
  notes: string[];
}

export interface FlowSummary {
  id: string;
  name: string;
  updated_at: string;
  last_run: RunSummary | null;
}

export interface Flow {
  id: string;
  name: string;
  revision: number;
  document: unknown;
  problems: Problem[];
  attachments: Attachment[];
  published_version: number | null;
  updated_at: string;
  can_edit: boolean;
}

export interface Name {
  expression: string;
  label: string;
  type: "text" | "number" | "boolean" | "list" | "object" | "any";
  origin: "item" | "loop" | "step" | "variable" | "input";
  length: number | null;
  sample: string | null;
}

export interface Scope {
  names: Name[];
}

export interface Connection {
  name: string;
  base_url: string;
  default_model: string;
}

export type RunStatus =
  "queued" | "running" | "waiting" | "paused" | "succeeded" | "partial" | "failed" | "cancelled";

export interface LoopCounts {
  total: number;
  succeeded: number;
  failed: number;
  running: number;
  waiting: number;
  queued: number;
  source_total: number;
}

export interface RunSummary {
  id: string;
  number: number;
  flow: string;
  flow_name: string;
  version: number;
  status: RunStatus;
  error: string | null;
  reason: string | null;
  usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
  cost: number | null;
  max_tokens: number | null;
  max_cost: number | null;
  trial: number | null;
  retry_of: string | null;
  sources: string[];
  loops: Record<string, LoopCounts>;
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
}

export interface OutlineNode {
  id: string;
  kind: string;
  title: string;
  parent: string | null;
  fields: string[];
  mode: "count" | "linked" | null;
}

export interface StepRecord {
  node: string;
  iteration: number[];
  status: "succeeded" | "failed" | "skipped";
  output: unknown;
  error: string | null;
  duration: number | null;
  tokens: number;
  cost: number | null;
  reused: boolean;
  settings: Record<string, unknown> | null;
  attempts: { error: string | null; duration: number; tokens: number; cost: number | null }[];
}

export interface Run extends RunSummary {
  output: unknown;
  output_url: string | null;
  files: string[];
  can_edit: boolean;
  steps: StepRecord[];
  outline: OutlineNode[];
}

export interface Iteration {
  loop: string;
  iteration: number[];
  status: "queued" | "running" | "waiting" | "succeeded" | "failed" | "not_run";
  item: unknown;
  output: unknown;
  error: string | null;
  cause: string | null;
  duration: number | null;
  tokens: number;
  cost: number | null;
  steps: StepRecord[];
}

export interface Failure {
  cause: string;
  count: number;
}

export interface DryRun {
  reused: number;
  calls: Record<string, number>;
}
