import { useMemo } from "react";
import { useLocation, useNavigate } from "react-router";
import { parseView, type View, viewSearch } from "./view";

/** The view is a new object after every navigation, even to the same address. */
export function useView(): [View, (view: View) => void] {
  const location = useLocation();
  const navigate = useNavigate();
  const view = useMemo(() => parseView(new URLSearchParams(location.search)), [location]);
  // As a transition, the change would be put off again by every message of a live run.
  return [view, (next) => navigate(viewSearch(next), { replace: true, flushSync: true })];
}
