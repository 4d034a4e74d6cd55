// For a title or the label of a step, qwen runs its history together and cuts it anywhere. That history still has
// what was withheld, and the policy cannot tell from such a text where each part came from.

/** Anything shorter would be found in every text. */
const SHORTEST_CHARS = 4;
const IN_ITS_PLACE = '[withheld]';
/** qwen keeps the end of a history, so a quote can begin with a line. It marks the cut where it keeps the start. */
const CUTS = /(\n|\.\.\.|…)/;

/** The length of the longest end of `first` with which `second` starts, or 0 if that is too short to count. */
function overlapOf(first: string, second: string): number {
  const start = second.slice(0, SHORTEST_CHARS);
  if (start.length < SHORTEST_CHARS) return 0;
  for (let at = first.indexOf(start); at >= 0; at = first.indexOf(start, at + 1))
    if (second.startsWith(first.slice(at))) return first.length - at;
  return 0;
}

/** `stretch` lies between two cuts, so it can be the middle of `line`, begin with its end, or end with its start. */
function withoutRemnants(stretch: string, line: string): string {
  if (stretch.length >= SHORTEST_CHARS && line.includes(stretch)) return IN_ITS_PLACE;
  const atStart = overlapOf(line, stretch);
  const rest = atStart ? IN_ITS_PLACE + stretch.slice(atStart) : stretch;
  const atEnd = overlapOf(rest, line);
  return atEnd ? rest.slice(0, -atEnd) + IN_ITS_PLACE : rest;
}

/** `text` without the lines of the `withheld` texts, whether they are whole, cut, or escaped as in JSON. */
export function withoutQuotes(text: string, withheld: string[]): string {
  const plain = withheld.flatMap((one) => one.split('\n').map((line) => line.trim()));
  const lines = [...new Set(plain.flatMap((line) => [line, JSON.stringify(line).slice(1, -1)]))]
    .filter((line) => line.length >= SHORTEST_CHARS)
    .sort((a, b) => b.length - a.length);
  return lines
    .reduce((left, line) => left.replaceAll(line, IN_ITS_PLACE), text)
    .split(CUTS)
    .map((stretch, index) => (index % 2 === 0 ? lines.reduce(withoutRemnants, stretch) : stretch))
    .join('');
}
