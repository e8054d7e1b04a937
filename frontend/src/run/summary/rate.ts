export interface Sample {
  seconds: number;
  finished: number;
}

/** Long enough to smooth out bursts, short enough to follow a model that slows down. */
const WINDOW_SECONDS = 20;

/** Drops old samples, but keeps one from before the latest progress, so that slow items still give a rate. */
export function addSample(samples: Sample[], sample: Sample): Sample[] {
  const start = samples.findLastIndex(
    ({ seconds, finished }) => seconds <= sample.seconds - WINDOW_SECONDS && finished < sample.finished - 1,
  );
  return [...samples.slice(Math.max(0, start)), sample];
}

/** Items per second, or `null` until an item has been seen to finish. */
export function rateOf(samples: Sample[]): number | null {
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last || last.finished <= first.finished) return null;
  return (last.finished - first.finished) / (last.seconds - first.seconds);
}
