import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Ask = Schemas["Ask"];
export type Attachment = Schemas["Attachment"];
export type Catalogue = Schemas["Catalogue"];
export type Connection = Schemas["Connection"];
export type DryRun = Schemas["DryRun"];
export type Failure = Schemas["Failure"];
export type Flow = Schemas["Flow"];
export type FlowSummary = Schemas["FlowSummary"];
export type ItemCounts = Schemas["ItemCounts"];
export type ItemMap = Schemas["ItemMap"];
export type Iteration = Schemas["Iteration"];
export type Kind = Schemas["Kind"];
export type LoopCounts = Schemas["LoopCounts"];
export type Name = Schemas["Name"];
export type OutlineNode = Schemas["OutlineNode"];
export type Problem = Schemas["Problem"];
export type Run = Schemas["RunOverview"];
export type RunSummary = Schemas["RunSummary"];
export type StepRecord = Schemas["StepRecord"];
export type TablePage = Schemas["TablePage"];
export type TableRow = Schemas["TableRow"];
export type RunStatus = Run["status"];
