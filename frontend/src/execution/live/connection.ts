import { type QueryClient, replaceEqualDeep } from "@tanstack/react-query";
import type ReconnectingWebSocket from "partysocket/ws";
import { createStore } from "zustand";
import { isDenied } from "../../api/client";
import { parseJson } from "../../api/json";
import { runQuery } from "../queries";
import type { RunMessage, StepInFlight } from "./messages";
import { runCache } from "./runCache";

/** Stands in for the socket while it is down, as it always is behind some proxies. */
const POLL_MS = 2000;
/** The server answers whatever we say. A socket that stays silent this long after that has died without closing. */
const SILENCE_MS = 10_000;
/** The server's limit. An item that is shown in several places, as the drawer's is, goes before a mere row. */
const MOST_FOLLOWED = 16;

interface Live {
  dropped: boolean;
  isMoving: boolean;
  inFlight: StepInFlight[];
}

/** By run, for as long as its socket is open. */
export const liveRuns = createStore<Record<string, Live | undefined>>(() => ({}));

type Viewer = { item?: number[] };

function connect(queryClient: QueryClient, runId: string) {
  const viewers = new Set<Viewer>();
  const cache = runCache(queryClient, runId);
  const url = `${window.location.origin.replace(/^http/, "ws")}/ws/runs/${runId}/`;
  let socket: ReconnectingWebSocket | undefined;
  let isClosed = false;
  let heard = true;

  function show(live: Live): void {
    liveRuns.setState((runs) => replaceEqualDeep(runs, { ...runs, [runId]: live }), true);
  }

  function sayWhatIsShown(): void {
    const items = [...viewers].flatMap(({ item }) => (item ? [JSON.stringify(item)] : []));
    const places = (item: string) => items.filter((each) => each === item).length;
    const wanted = [...new Set(items)].sort((a, b) => places(a) - places(b)).slice(-MOST_FOLLOWED);
    const watch = wanted.map((item) => JSON.parse(item));
    if (socket?.readyState === WebSocket.OPEN)
      socket.send(JSON.stringify({ watch: document.hidden ? null : watch }));
  }

  const showDropped = () => show({ dropped: true, isMoving: false, inFlight: [] });

  function open(Socket: typeof ReconnectingWebSocket): void {
    socket = new Socket(url, null, { minReconnectionDelay: 500, maxReconnectionDelay: 5000 });
    socket.onopen = () => {
      heard = true;
      sayWhatIsShown();
    };
    socket.onmessage = (event) => {
      const message = parseJson(event.data) as unknown as RunMessage;
      heard = true;
      cache.receive(message);
      show({ dropped: false, isMoving: message.status === "running", inFlight: message.in_flight });
    };
    socket.onclose = showDropped;
  }

  // Most pages show only runs that have ended, and need no socket. If its script cannot be fetched, polling goes on.
  import("partysocket/ws").then(
    (module) => isClosed || open(module.default),
    () => isClosed || showDropped(),
  );
  document.addEventListener("visibilitychange", sayWhatIsShown);
  const poll = setInterval(() => {
    if (socket?.readyState === WebSocket.OPEN) return;
    // The run is asked for again when the person comes back to this tab, perhaps after logging in.
    if (isDenied(queryClient.getQueryState(runQuery(runId).queryKey)?.error)) return socket?.close();
    if (socket && !socket.shouldReconnect) socket.reconnect();
    cache.refreshAll();
  }, POLL_MS);
  const heartbeat = setInterval(() => {
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (!heard) return socket.reconnect();
    heard = false;
    sayWhatIsShown();
  }, SILENCE_MS);

  function close(): void {
    clearInterval(poll);
    clearInterval(heartbeat);
    document.removeEventListener("visibilitychange", sayWhatIsShown);
    isClosed = true;
    if (socket) socket.onclose = null;
    socket?.close();
    cache.stop();
    liveRuns.setState(({ [runId]: _, ...others }) => others, true);
    // However the end was learnt of, the last rows may have been missed.
    cache.refreshAll();
  }

  return { viewers, sayWhatIsShown, close };
}

const connections = new Map<string, ReturnType<typeof connect>>();

/** Keeps the run current until the function that it gives is called. All callers share one socket. */
export function watchRun(queryClient: QueryClient, runId: string, item?: number[]): () => void {
  const connection = connections.get(runId) ?? connect(queryClient, runId);
  const viewer = { item };
  connections.set(runId, connection);
  connection.viewers.add(viewer);
  if (item) settle(runId);
  return () => {
    connection.viewers.delete(viewer);
    settle(runId);
  };
}

const unsettled = new Set<string>();

/** Once for all that a render changes, so that going to the next item neither closes the socket nor speaks twice. */
function settle(runId: string): void {
  if (unsettled.has(runId)) return;
  unsettled.add(runId);
  queueMicrotask(() => {
    unsettled.delete(runId);
    const connection = connections.get(runId);
    if (connection?.viewers.size) return connection.sayWhatIsShown();
    connections.delete(runId);
    connection?.close();
  });
}
