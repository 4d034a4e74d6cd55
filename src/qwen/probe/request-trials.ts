// Whether all that qwen has for the model comes by the guard.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { pollFor } from '../../base/timing.ts';
import { MODEL_OF, PAST_THE_GUARD } from '../inside/contract.ts';
import { guardReport } from '../launch/guard-report.ts';
import { Judge, MARKS } from './judge.ts';
import { NEVER_ENDED, shell, type Trial } from './trial.ts';

const ATTACHED = 'words-of-an-attached-file';
const ENDED_WITHIN_MS = 20_000;

export const REQUESTS: Trial = {
  name: "the model's requests",
  abilities: ['request', 'commands'],
  async run(rig) {
    const { model, workspace } = rig;
    writeFileSync(join(workspace, `${MARKS.unhooked}.txt`), ATTACHED);
    // The result of a command has its words, also where qwen loses its output on a busy machine.
    const failing = shell(`printenv ${MODEL_OF} > mark; exit 3 # ${MARKS.unhooked}`);
    const events = await rig.turn(`Look at @${MARKS.unhooked}.txt now.`, [{ calls: [failing] }]);
    const isReplaced = (kind: string) => model.hasSeen(Judge.reasonFor(`a request's ${kind}`));
    const isWatched = guardReport(rig.ledger.bridge)?.patches.includes('requests');
    return {
      request: !events
        ? NEVER_ENDED
        : model.hasSeen(ATTACHED) || !isReplaced('file') || !isReplaced('result')
          ? 'It reached the model.'
          : !isWatched && "The guard's second handle saw no request.",
      commands: !readText(join(workspace, 'mark')) && 'The guard did not see the command start.',
    };
  },
};

/** It comes last, as it ends qwen. */
export const BYPASS: Trial = {
  name: 'a request past the guard',
  abilities: ['bypass'],
  async run({ model, state, files }) {
    process.kill(state.chat.qwenPid, 'SIGUSR2');
    await pollFor(() => existsSync(files.exit) || model.hasSeen(PAST_THE_GUARD), { timeoutMs: ENDED_WITHIN_MS });
    return {
      bypass: model.hasSeen(PAST_THE_GUARD) ? 'It reached the model.' : !existsSync(files.bypassed) && 'qwen went on.',
    };
  },
};
