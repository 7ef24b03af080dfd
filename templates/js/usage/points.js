const MAX_POINTS = 300;

/** Thinning goes further than it must, so that it is rare. */
const THINNED_POINTS = 260;

const NEWEST_POINTS = 50;

/**
 * How much a plot would change without a point: the area that it adds to the line, and a little for the gap.
 * @type {(before: Point, point: Point, after: Point) => number}
 */
function weightOf(before, point, after) {
  const span = after.request - before.request;
  const area = Math.abs(
    (point.context - before.context) * span - (after.context - before.context) * (point.request - before.request),
  );
  // A cut and the peak before it go last.
  const isEdge = point.cuts || point.compactions || after.cuts || after.compactions;
  return area + span * span + (isEdge ? 1e12 : 0);
}

/**
 * Drops the points that matter least, if there are too many. The first, the highest and the newest stay.
 * @param {Point[]} points
 */
export function thinPoints(points) {
  if (points.length <= MAX_POINTS) return;
  const highest = points.reduce((a, b) => (b.context > a.context ? b : a));
  while (points.length > THINNED_POINTS) {
    let [lightest, least] = [1, Infinity];
    for (let i = 1; i < points.length - NEWEST_POINTS; i++) {
      const weight = points[i] === highest ? Infinity : weightOf(points[i - 1], points[i], points[i + 1]);
      if (weight < least) [lightest, least] = [i, weight];
    }
    const [dropped] = points.splice(lightest, 1);
    for (const kind of /** @type {const} */ (["cuts", "compactions"]))
      if (dropped[kind]) points[lightest][kind] = (points[lightest][kind] ?? 0) + dropped[kind];
  }
}
