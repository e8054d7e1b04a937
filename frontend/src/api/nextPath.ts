type Place = { pathname: string; search: string; hash?: string };

/** A fragment stays one, since it may hold an invitation, which must not reach the server's log. */
export function loginPath({ pathname, search, hash = "" }: Place): string {
  const next = pathname + search;
  return next === "/" ? "/login" : `/login?${new URLSearchParams({ next })}${hash}`;
}

/** Where to go after logging in. Anyone can write `next` into a link, so it must stay on this site. */
export function nextPath(next: string | null): string {
  return next && /^\/(?![/\\])\S*$/.test(next) ? next : "/";
}
