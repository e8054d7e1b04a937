import { Navigate, Outlet, useLocation } from "react-router";
import { useSession } from "../api/account";
import { loginPath } from "../api/nextPath";
import { NotFoundPage, UnloadedPage } from "./ErrorPages";
import { useHome, useRoles } from "./workspaces";

export function RequireLogin() {
  const session = useSession();
  const location = useLocation();
  if (!session.data) return <UnloadedPage error={session.error} onRetry={session.refetch} />;
  return session.data.user ? <Outlet /> : <Navigate to={loginPath(location)} replace />;
}

/** Leads those who can see no flows to what they can see. */
export function RequireFlows() {
  const home = useHome();
  return useRoles().views ? <Outlet /> : <Navigate to={home.path} replace />;
}

/** Around the pages of one flow or run. Whoever was sent such a link is told that it leads nowhere for them. */
export function RequireViewer() {
  return useRoles().views ? <Outlet /> : <NotFoundPage />;
}

export function RequireInbox() {
  const { views, answers } = useRoles();
  return views || answers ? <Outlet /> : <Navigate to="/" replace />;
}
