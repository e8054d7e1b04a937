import { Navigate, Outlet, useLocation } from "react-router";
import { useSession } from "../api/session";
import { UnloadedPage } from "../shell/ErrorPages";
import { loginPath } from "./nextPath";

export function RequireLogin() {
  const session = useSession();
  const location = useLocation();
  if (!session.data) return <UnloadedPage error={session.error} onRetry={session.refetch} />;
  return session.data.user ? <Outlet /> : <Navigate to={loginPath(location)} replace />;
}
