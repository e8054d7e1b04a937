import { Navigate, Outlet, useLocation } from "react-router";
import { useSession } from "../api/account";
import { loginPath } from "../api/nextPath";
import { UnloadedPage } from "./ErrorPages";
import { useRoles } from "./workspaces";

export function RequireLogin() {
  const session = useSession();
  const location = useLocation();
  if (!session.data) return <UnloadedPage error={session.error} onRetry={session.refetch} />;
  return session.data.user ? <Outlet /> : <Navigate to={loginPath(location)} replace />;
}

/** Leads those who can see no flows to the inbox. */
export function RequireFlows() {
  return useRoles().onlyReviews ? <Navigate to="/inbox" replace /> : <Outlet />;
}
