/** What each role may do. */
export const ROLES = {
  editor: "build and run flows, and answer any question",
  reviewer: "answer the questions that are for you",
  viewer: "look at flows and runs, but change nothing",
};
