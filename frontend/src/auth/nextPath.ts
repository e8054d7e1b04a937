export function loginPath({ pathname, search }: { pathname: string; search: string }): string {
  const next = pathname + search;
  return next === "/" ? "/login" : `/login?${new URLSearchParams({ next })}`;
}

/** Where to go after logging in. Anyone can write `next` into a link, so it must stay on this site. */
export function nextPath(next: string | null): string {
  return next && /^\/(?![/\\])\S*$/.test(next) ? next : "/";
}
