import { Navigate, Outlet } from "react-router";
import { useRoles } from "./useRoles";

/** Leads those who can see no flows to the inbox. */
export function RequireFlows() {
  return useRoles().onlyReviews ? <Navigate to="/inbox" replace /> : <Outlet />;
}
