import { createContext } from "react";
import type { FileValue } from "./file";

/** The id of the question that shows the files inside. A reviewer reaches a file only through one. */
export const QuestionContext = createContext<string | undefined>(undefined);

/** Shows a file in the viewer that stands beside, and says whether it could. */
export const BesideContext = createContext((_: FileValue): boolean => false);
