import { notifications } from "@mantine/notifications";
import { notifyError } from "../ui/ErrorNotice";

/** Each gives whether it was saved. */
const pending = new Set<Promise<boolean>>();

export const countPending = () => pending.size;

/** Whatever reads corrections on the server waits for this first. It throws if one that it waited for is refused. */
export async function allSaved(): Promise<void> {
  while (pending.size)
    if ((await Promise.all(pending)).includes(false))
      throw new Error("A correction was not saved. Save or discard it, and try again.");
}

const held = new Set<string>();

/** Downloads are plain links, all over the page. One that is clicked too early is followed later. */
function holdDownload(event: MouseEvent): void {
  const link = event.target instanceof Element && event.target.closest("a[download][href^='/api/runs/']");
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  const { href, download } = link;
  if (held.has(href)) return;
  held.add(href);
  const notice = notifications.show({
    message: "The download starts once your corrections are saved.",
    loading: true,
    autoClose: false,
  });
  void allSaved()
    .then(() => Object.assign(document.createElement("a"), { href, download }).click(), notifyError)
    .finally(() => {
      held.delete(href);
      notifications.hide(notice);
    });
}

const warn = (event: Event) => event.preventDefault();

/** Counts that work among the corrections on their way. It has failed if it throws, or gives false. */
export function track(work: Promise<unknown>): void {
  const ended: Promise<boolean> = work
    .then(
      (result) => result !== false,
      () => false,
    )
    .finally(() => {
      pending.delete(ended);
      if (pending.size) return;
      window.removeEventListener("beforeunload", warn);
      window.removeEventListener("click", holdDownload, true);
    });
  pending.add(ended);
  window.addEventListener("beforeunload", warn);
  window.addEventListener("click", holdDownload, true);
}
