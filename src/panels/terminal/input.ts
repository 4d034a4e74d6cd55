/* eslint-disable no-control-regex */
import type { Painter } from './painter.ts';

const PASTE = /^\x1b\[200~(.*)\x1b\[201~$/s;
const MOUSE = /\x1b\[<(\d+);(\d+);(\d+)([Mm])/g;
const WHEEL_ROWS_UP: Record<string, number> = { 64: 1, 65: -1 };
const SHIFT_ENTER = '\x1b[13;2u';
/** A terminal's Ctrl+\ detaches, so qwen never gets one. While it starts, the key would be a SIGQUIT. */
const DETACH = '\x1c';

export type Input = { paste: Buffer } | { keys: Buffer };

/** Reads one frame of a page, which holds one key, one paste or some mouse reports. */
export function readInput(frame: Buffer, view: Pick<Painter, 'placeOf' | 'pan'>, isQwen: boolean): Input {
  const bytes = frame.toString('latin1');
  // Typing brings the bottom of the screen back into view.
  if (bytes.search(MOUSE) < 0) view.pan(-Infinity);
  const pasted = PASTE.exec(bytes)?.[1];
  // An escape in the text could end the paste early, and have the rest taken for keys.
  if (pasted !== undefined) return { paste: Buffer.from(pasted.replaceAll(/[\0\x1b]/g, ''), 'latin1') };
  const keys = (isQwen ? bytes.replaceAll(DETACH, '') : bytes)
    // qwen 0.24.4 drops the code for Shift+Enter, and takes Ctrl+J as a new line.
    .replaceAll(SHIFT_ENTER, '\n')
    .replaceAll(MOUSE, (_, button: string, column: string, row: string, edge: string) => {
      if (view.pan(WHEEL_ROWS_UP[button] ?? 0)) return '';
      const { x, y } = view.placeOf(Number(column) - 1, Number(row) - 1);
      return `\x1b[<${button};${x + 1};${y + 1}${edge}`;
    });
  return { keys: Buffer.from(keys, 'latin1') };
}
