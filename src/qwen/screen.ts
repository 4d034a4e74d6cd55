/** What qwen's screen shows, as far as it matters for sending it input. Seen on qwen 0.24.4. */
export interface Screen {
  /** `unknown` covers a screen that is still being drawn, and the screen-reader layout. */
  focus: 'composer' | 'shell' | 'dialog' | 'unknown';
  busy: boolean;
  hasDraft: boolean;
  /** One more Ctrl+C would quit qwen. */
  armedToQuit: boolean;
}

const isRule = (line: string) => line.startsWith('─');

export function readScreen({ title, lines }: { title: string; lines: string[] }): Screen {
  // The composer is the lowest pair of rules at the left edge; the transcript above it is indented.
  const bottom = lines.findLastIndex(isRule);
  const top = lines.slice(0, Math.max(bottom, 0)).findLastIndex(isRule);
  const composer = top < 0 ? [] : lines.slice(top + 1, bottom);
  const prompt = composer[0] ?? '';
  const footer = lines.slice(bottom < 0 ? -4 : bottom).join('\n');

  let focus: Screen['focus'] = 'unknown';
  if (/^(!|\(r:\))/.test(prompt) || footer.includes('shell mode enabled')) focus = 'shell';
  else if (/^\S/.test(prompt)) focus = 'composer';
  else if (lines.slice(-3).some((line) => /[╰└]─/.test(line))) focus = 'dialog';

  // The placeholder stands two columns further right than typed text does.
  const isEmpty = composer.length === 1 && /^\S( {3}\S.*| *)$/.test(prompt);
  return {
    focus,
    busy: /^[◐✳]/.test(title),
    hasDraft: composer.length > 0 && !isEmpty,
    armedToQuit: footer.includes('Ctrl+C'),
  };
}
