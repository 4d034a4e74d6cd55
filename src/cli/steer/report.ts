import type { Bridge } from '../../bridge/bridge.ts';
import type { OnApproval } from '../../lifecycle/steer/hold-ups.ts';
import type { Turn } from '../../lifecycle/steer/send.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson } from '../output.ts';

export interface OnApprovalOption {
  onApproval: OnApproval;
}

export const NEEDS_APPROVAL_EXIT_CODE = 5;

const ENDINGS: Record<Turn['outcome'], { exitCode: number; words?: string }> = {
  completed: { exitCode: 0 },
  failed: { exitCode: 1, words: 'The turn failed.' },
  denied: { exitCode: NEEDS_APPROVAL_EXIT_CODE, words: 'The turn was denied.' },
  needs_approval: {
    exitCode: NEEDS_APPROVAL_EXIT_CODE,
    words: 'The turn needs a person. `--on-approval wait` waits for one.',
  },
  interrupted: { exitCode: 130, words: 'The turn was interrupted.' },
  over_budget: { exitCode: 55, words: 'The turn was stopped.' },
};

/** qwen has a code of its own for this one limit. */
const OUT_OF_TURNS_EXIT_CODE = 53;

/** Prints a turn's answer and how it ended, and sets the exit code. */
export async function reportTurn(turn: Turn, bridge: Bridge, asJson = false): Promise<void> {
  if (asJson) {
    const { changedFiles } = await import('../../lifecycle/review/turns.ts');
    const files = await changedFiles(bridge, turn.turnIds, processCaller());
    printJson({ ...turn, steps: undefined, turnIds: undefined, ...files });
  } else if (turn.text) print(turn.text);
  reportEnding(turn);
}

export function reportEnding(turn: Turn): void {
  const { exitCode, words } = ENDINGS[turn.outcome];
  process.exitCode = turn.limit === 'turns' ? OUT_OF_TURNS_EXIT_CODE : exitCode;
  for (const { tool, reason } of turn.denials) note(`Denied by policy (${tool}): ${reason}`);
  const isNews = turn.outcome !== 'needs_approval' && !turn.denials.some(({ reason }) => reason === turn.error);
  if (words) note(`omni-qwen: ${words}${turn.error && isNews ? ` ${turn.error}` : ''}`);
}
