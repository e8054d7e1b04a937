/**
 * Browsers cap an element's height, so a very long list scrolls in a shorter one. `top` is how far down the list the
 * screen is, and `scrollTop` how far the element is scrolled.
 */
export interface Place {
  top: number;
  scrollTop: number;
}

export interface Extent {
  /** The height of all the rows. */
  list: number;
  /** The height of those on screen. */
  screen: number;
}

/** Under every browser's cap, also at four device pixels to one. */
export const TALLEST = 8_000_000;
/** Near either end the list is not squeezed, so that the last rows arrive as the scrollbar does. */
const UNSQUEEZED = 100_000;

function ends({ list, screen }: Extent): Place {
  return { top: Math.max(0, list - screen), scrollTop: Math.max(0, Math.min(list, TALLEST) - screen) };
}

function rescale(offset: number, from: number, to: number): number {
  if (from === to || offset <= UNSQUEEZED) return offset;
  if (offset >= from - UNSQUEEZED) return to - (from - offset);
  return Math.round(UNSQUEEZED + ((offset - UNSQUEEZED) * (to - 2 * UNSQUEEZED)) / (from - 2 * UNSQUEEZED));
}

/** The screen at `top`, or as near as can be, with the scrollbar where that belongs. */
export function placeAt(top: number, extent: Extent): Place {
  const end = ends(extent);
  const reached = Math.min(Math.max(0, top), end.top);
  return { top: reached, scrollTop: rescale(reached, end.top, end.scrollTop) };
}

/** A wheel or a key moves the list pixel for pixel, so that no row is skipped. A drag of the scrollbar goes in scale. */
export function scrolled(from: Place, scrollTop: number, extent: Extent): Place {
  const end = ends(extent);
  const step = scrollTop - from.scrollTop;
  const isNudge = extent.list > TALLEST && Math.abs(step) <= 2 * extent.screen;
  const isInside = scrollTop > 0 && scrollTop < end.scrollTop - 1;
  const top = isNudge && isInside ? from.top + step : rescale(scrollTop, end.scrollTop, end.top);
  return { top: Math.min(Math.max(0, top), end.top), scrollTop };
}
