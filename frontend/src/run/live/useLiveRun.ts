import { useQuery, useQueryClient } from "@tanstack/react-query";
import ReconnectingWebSocket from "partysocket/ws";
import { useEffect, useState } from "react";
import { hasEnded } from "../progress";
import { runQuery } from "../queries";
import { runCache } from "./runCache";

/** Stands in for the socket while it is down, as it always is behind some proxies. */
const POLL_MS = 2000;

/** A run, with everything fetched about it kept current until it ends. */
export function useLiveRun(runId: string) {
  const queryClient = useQueryClient();
  const { data: run, error, refetch } = useQuery(runQuery(runId));
  const [dropped, setDropped] = useState(false);
  const live = run !== undefined && !hasEnded(run.status);

  useEffect(() => {
    if (!live) return;
    const cache = runCache(queryClient, runId);
    const url = `${window.location.origin.replace(/^http/, "ws")}/ws/runs/${runId}/`;
    const socket = new ReconnectingWebSocket(url, null, {
      minReconnectionDelay: 500,
      maxReconnectionDelay: 5000,
    });
    socket.onmessage = (event) => {
      setDropped(false);
      cache.receive(JSON.parse(event.data));
    };
    socket.onclose = () => setDropped(true);
    const poll = setInterval(() => socket.readyState !== socket.OPEN && cache.refreshAll(), POLL_MS);
    return () => {
      clearInterval(poll);
      socket.close();
      // However the end was learnt of, the last rows may have been missed.
      cache.refreshAll();
    };
  }, [queryClient, runId, live]);

  return { run, error, refetch, reconnecting: live && dropped };
}
