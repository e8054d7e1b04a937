/** What the inbox shows. It lives in the URL. */
export interface InboxView {
  /** Only the questions of this run and its children. */
  run?: string;
  answered?: boolean;
  /** The position of the question to begin with. */
  start?: number;
}

export function parseInboxView(params: URLSearchParams) {
  const start = params.get("start") ?? "";
  return {
    run: params.get("run") || undefined,
    answered: params.get("tab") === "answered",
    start: /^\d{1,9}$/.test(start) ? Number(start) : 0,
  } satisfies InboxView;
}

export function inboxPath({ run, answered, start }: InboxView): string {
  const search = new URLSearchParams({
    ...(run && { run }),
    ...(answered && { tab: "answered" }),
    ...(start && { start: String(start) }),
  }).toString();
  return search ? `/inbox?${search}` : "/inbox";
}
