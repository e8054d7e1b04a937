import { readdirSync } from "node:fs";

/**
 * The parts of each folder, from the top down. A part imports only those after it, and files that are not
 * named here stand above them all. So neither the features nor the parts of one can form a circle.
 */
const LAYERS = {
  src: [
    "home",
    "triggers",
    "run",
    "editor",
    "inbox",
    "account",
    "notifications",
    "auth",
    "connections",
    "secrets",
    "forms",
    "resources",
    "corrections",
    "scoring",
    "execution",
    "flows",
    "files",
    "sharing",
    "shell",
    "asks",
    "values",
    "documents",
    "ui",
    "api",
  ],
  "src/run": [
    "list",
    "actions",
    "drawer",
    "map",
    "table",
    "retry",
    "compare",
    "insight",
    "canvas",
    "download",
    "summary",
    "outline.ts",
    "useView.ts",
    "RunPage.module.css",
  ],
  "src/editor": [
    "canvas",
    "trials",
    "settings",
    "palette",
    "watching",
    "running",
    "inputs",
    "saving",
    "problems",
    "forms",
    "state",
    "document",
    "ItemStepper.tsx",
    "ItemStepper.module.css",
    "NameChip.tsx",
    "NameChip.module.css",
    "notify.ts",
  ],
  "src/editor/canvas": ["commands", "elements.ts"],
  "src/editor/saving": ["versions", "draft.ts"],
  "src/editor/settings": [
    "trial",
    "widgets",
    "code",
    "expressions",
    "useCodeMirror.ts",
    "useScope.ts",
    "firstFocus.ts",
  ],
  "src/execution": ["batch", "starting", "live", "queries.ts", "heldRows.ts", "view.ts", "progress.ts"],
  "src/inbox": ["answering", "queue", "undo.ts", "Origin.tsx", "useKeys.ts"],
};

const unplaced = readdirSync("src", { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isDirectory() && !LAYERS[entry.parentPath]?.includes(entry.name))
  .map(({ parentPath, name }) => `${parentPath}/${name}`);
if (unplaced.length) throw new Error(`Give ${unplaced.join(" and ")} a place in LAYERS.`);

const layerRules = Object.entries(LAYERS).flatMap(([folder, parts]) =>
  parts.map((part, index) => ({
    name: `${folder}/${part} imports only what comes after it in LAYERS`,
    severity: "error",
    from: { path: `^${folder}/${part}(/|$)` },
    to: { path: `^${folder}/`, pathNot: parts.slice(index).map((lower) => `^${folder}/${lower}(/|$)`) },
  })),
);

export default {
  forbidden: [{ name: "no-circles", severity: "error", from: {}, to: { circular: true } }, ...layerRules],
  // Imports of types count too.
  options: { includeOnly: "^src/", tsPreCompilationDeps: true },
};
