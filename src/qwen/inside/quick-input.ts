import { watch, watchFile } from 'node:fs';

const QWEN_POLL_MS = 500;
/** qwen overlooks a change that comes while it still reads, so it is told again after each of these pauses. */
const PAUSES_MS = [15, 60, 250, 1000];

/** Node shares one poller among all who watch a path. This rings qwen's at each write, and the poll stays behind it. */
export function quickenInput(file: string): void {
  const poller = watchFile(file, { interval: QWEN_POLL_MS, persistent: false }, () => {});
  let timer: NodeJS.Timeout | undefined;
  const ring = ([pause, ...later] = PAUSES_MS) => {
    clearTimeout(timer);
    if (pause) timer = setTimeout(ring, pause, later).unref();
    poller.emit('change');
  };
  watch(file, { persistent: false }, () => ring()).on('error', () => {});
}
