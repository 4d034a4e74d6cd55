import { join } from 'node:path';
import type { Bridge } from '../bridge/bridge.ts';
import { INSIDE_FILES } from './inside/contract.ts';

/** The files of one launch. pane.sh and hook.sh know some of these names too. */
export function launchFiles({ qwenDir }: Bridge) {
  return {
    pane: join(qwenDir, 'pane.sh'),
    hook: join(qwenDir, 'hook.sh'),
    guard: join(qwenDir, 'guard.cjs'),
    stepWanted: join(qwenDir, 'step-wanted'),
    settings: join(qwenDir, 'settings.json'),
    stream: join(qwenDir, 'stream.ndjson'),
    input: join(qwenDir, 'input.ndjson'),
    variables: join(qwenDir, INSIDE_FILES.variables),
    answers: join(qwenDir, INSIDE_FILES.answers),
    cancels: join(qwenDir, INSIDE_FILES.cancels),
    report: join(qwenDir, INSIDE_FILES.report),
    view: join(qwenDir, INSIDE_FILES.view),
    standing: join(qwenDir, INSIDE_FILES.standing),
    bypassed: join(qwenDir, INSIDE_FILES.bypassed),
    handed: join(qwenDir, INSIDE_FILES.handed),
    returned: join(qwenDir, INSIDE_FILES.returned),
    setup: join(qwenDir, INSIDE_FILES.setup),
    plan: join(qwenDir, INSIDE_FILES.plan),
    screen: join(qwenDir, 'screen'),
    again: join(qwenDir, 'again'),
    exit: join(qwenDir, 'exit'),
  };
}

/** Whether this is the stream of the launch, or one that a relaunch put in its place. */
export const isStream = (path: string) => /\/stream[^/]*\.ndjson$/.test(path);
