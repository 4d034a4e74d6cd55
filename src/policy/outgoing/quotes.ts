// For a title, the label of a step or the name of an agent, qwen runs its history together and cuts it anywhere. That
// history still has what was withheld, and the policy cannot tell from such a text where each part came from.
import { excerpt } from '../../base/text.ts';

/** Anything shorter would be found in every text. */
const SHORTEST_CHARS = 4;
/** For a text that the model works with, where a chance likeness would do harm. */
export const SURELY_QUOTED_CHARS = 12;
/** qwen makes a name of the start of a text, on one line. */
const NAME_CHARS = 300;
const IN_ITS_PLACE = '[withheld]';
/** qwen keeps the end of a history, so a quote can begin with a line. It marks the cut where it keeps the start. */
const CUTS = /(\n|\.\.\.|…)/;

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const asXml = (text: string) => text.replaceAll(/[&<>"']/g, (char) => `&${ENTITIES[char]};`);

/** The length of the longest end of `first` with which `second` starts, or 0 if that is too short to count. */
function overlapOf(first: string, second: string, shortest: number): number {
  const start = second.slice(0, shortest);
  if (start.length < shortest) return 0;
  for (let at = first.indexOf(start); at >= 0; at = first.indexOf(start, at + 1))
    if (second.startsWith(first.slice(at))) return first.length - at;
  return 0;
}

/** `stretch` lies between two cuts, so it can be the middle of `line`, begin with its end, or end with its start. */
function withoutRemnants(stretch: string, line: string, shortest: number): string {
  if (stretch.length >= shortest && line.includes(stretch)) return IN_ITS_PLACE;
  const atStart = overlapOf(line, stretch, shortest);
  const rest = atStart ? IN_ITS_PLACE + stretch.slice(atStart) : stretch;
  const atEnd = overlapOf(rest, line, shortest);
  return atEnd ? rest.slice(0, -atEnd) + IN_ITS_PLACE : rest;
}

/** `text` without the lines of the `withheld` texts, whether they are whole, cut, or escaped for JSON or XML. */
export function withoutQuotes(text: string, withheld: string[], shortestRemnant = SHORTEST_CHARS): string {
  const plain = withheld.flatMap((one) => [...one.split('\n'), excerpt(one, NAME_CHARS)].map((line) => line.trim()));
  const lines = [...new Set(plain.flatMap((line) => [line, JSON.stringify(line).slice(1, -1), asXml(line)]))]
    .filter((line) => line.length >= SHORTEST_CHARS)
    .sort((a, b) => b.length - a.length);
  return lines
    .reduce((left, line) => left.replaceAll(line, IN_ITS_PLACE), text)
    .split(CUTS)
    .map((stretch, index) =>
      index % 2 === 0 ? lines.reduce((left, line) => withoutRemnants(left, line, shortestRemnant), stretch) : stretch,
    )
    .join('');
}
