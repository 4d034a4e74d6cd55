/* eslint-disable no-control-regex */

/** What tmux puts between the text of a capture: a style, or a shift into or out of line drawing. */
export const STYLE = /\x1b\[[\d;:]*m|[\x0e\x0f]/g;
export const PLAIN = '\x1b[m\x0f';
/** Links, from tmux 3.4 on. The page finds addresses in the text by itself. */
const LINK = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g;

/** The style in force after a run of codes. tmux writes each colour as a code of its own. */
export class Pen {
  private readonly codes = new Map<string, string>();

  apply(code: string): void {
    if (!code.startsWith('\x1b')) return void this.codes.set('shift', code);
    const first = parseInt(code.slice(2)) || 0;
    if (first === 0) for (const kind of this.codes.keys()) if (kind !== 'shift') this.codes.delete(kind);
    const kind = colourKind(first) ?? code;
    this.codes.delete(kind);
    this.codes.set(kind, code);
  }

  toString(): string {
    return [...this.codes.values()].join('');
  }
}

function colourKind(parameter: number): string | undefined {
  const tens = Math.floor(parameter / 10);
  if (tens === 3 || tens === 9) return 'foreground';
  if (tens === 4 || tens === 10) return 'background';
  return parameter === 58 || parameter === 59 ? 'underline' : undefined;
}

/** In a capture a style runs on into the next line. Here each line starts with its own, so it can be drawn alone. */
export function selfContained(lines: string[]): string[] {
  const pen = new Pen();
  return lines.map((line) => {
    const inherited = pen.toString();
    for (const [code] of line.matchAll(STYLE)) pen.apply(code);
    return inherited + line.replaceAll(LINK, '');
  });
}
