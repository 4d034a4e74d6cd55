import { join } from 'node:path';
import type { Bridge } from '../bridge/bridge.ts';

/** The files of one launch. pane.sh and hook.sh know some of these names too. */
export function launchFiles({ qwenDir }: Bridge) {
  return {
    pane: join(qwenDir, 'pane.sh'),
    hook: join(qwenDir, 'hook.sh'),
    settings: join(qwenDir, 'settings.json'),
    stream: join(qwenDir, 'stream.ndjson'),
    input: join(qwenDir, 'input.ndjson'),
    screen: join(qwenDir, 'screen'),
    again: join(qwenDir, 'again'),
    exit: join(qwenDir, 'exit'),
  };
}
