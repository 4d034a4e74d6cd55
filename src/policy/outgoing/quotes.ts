// For a title, a summary or a classifier, qwen runs its history together and cuts it anywhere. That history still
// has what was withheld, and the policy cannot tell from such a text where each part came from.

const PIECE_CHARS = 12;
const SHORTEST_LINE_CHARS = 4;
const IN_ITS_PLACE = '[withheld]';

/** Marks each stretch of `text` that has a whole piece of `line`, for as far as the two agree. */
function markQuotes(text: string, line: string, marks: Uint8Array): void {
  for (let next = 0; next < line.length; next += PIECE_CHARS) {
    const start = Math.max(0, Math.min(next, line.length - PIECE_CHARS));
    const piece = line.slice(start, start + PIECE_CHARS);
    for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + piece.length)) {
      const agrees = (offset: number) =>
        line[start + offset] !== undefined && !marks[at + offset] && line[start + offset] === text[at + offset];
      let [before, after] = [0, piece.length];
      while (agrees(before - 1)) before--;
      while (agrees(after)) after++;
      marks.fill(1, at + before, at + after);
    }
  }
}

/** `text` without what it quotes of the `withheld` texts. */
export function withoutQuotes(text: string, withheld: string[]): string {
  const marks = new Uint8Array(text.length);
  for (const line of new Set(withheld.flatMap((one) => one.split('\n').map((line) => line.trim()))))
    if (line.length >= SHORTEST_LINE_CHARS) markQuotes(text, line, marks);
  if (!marks.includes(1)) return text;
  return text.replaceAll(/[^]/g, (char, at: number) => (!marks[at] ? char : marks[at - 1] ? '' : IN_ITS_PLACE));
}
