/**
 * Gives ` (did you mean "x"?)` for the nearest of names, if one is near.
 * @param {string} word
 * @param {string[]} names
 */
export function suggestion(word, names) {
  let best = "";
  let least = Math.min(Math.floor(word.length / 3) + 2, 6);
  for (const name of names) {
    if (Math.abs(word.length - name.length) >= least) continue;
    const distance = editDistance(word.toLowerCase(), name.toLowerCase());
    if (distance < least) [best, least] = [name, distance];
  }
  return best && ` (did you mean "${best}"?)`;
}

/** @type {(a: string, b: string) => number} */
function editDistance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(row[j] + Number(a[i] !== b[j]), row[j + 1] + 1, next[j] + 1));
    row = next;
  }
  return row[b.length];
}
