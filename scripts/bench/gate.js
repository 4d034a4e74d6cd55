import { join } from 'node:path';
import { calls, tool } from '../../test/support/model.js';
import { until } from '../../test/support/wait.js';
import { writeFile } from '../../test/support/world.js';
import { OURS, PLAIN, warmSession } from './contenders.js';
import { median, samples, timed } from './report.js';

/** qwen takes a long run of reads for a loop. */
const CALLS_IN_A_TURN = 5;
const ALLOWANCE_MS = 100;

/** The times from one model call to the next, in a turn of reads that qwen approves itself. */
async function stepTimes({ world, terminal }, round) {
  const { model, workspace } = world;
  const files = Array.from({ length: CALLS_IN_A_TURN }, (_, index) => join(workspace, `${round}-${index}.txt`));
  const reads = files.map((path) => calls(tool('read_file', { file_path: writeFile(path, 'Some text.\n') })));
  const word = model.script(...reads, { say: `Round ${round} is over.` });
  await terminal.submit(word);
  await until(() => model.asked(word).length > reads.length);
  await terminal.sees(`Round ${round} is over.`);
  const times = model.asked(word).map(({ at }) => at);
  return times.slice(1).map((at, index) => at - times[index]);
}

function serversOwnTime({ web }) {
  const call = { name: 'Read', arguments: { file_path: '/notes.txt' } };
  const evaluate = (event) =>
    web.call('POST', '/policies/evaluate', { event: { target: '', context: { harness: 'qwen-native' }, ...event } });
  return timed(async () => {
    await evaluate({ type: 'PHASE_TOOL_CALL', data: call });
    await evaluate({ type: 'PHASE_TOOL_RESULT', data: { result: 'Some text.' }, request_data: call });
  });
}

export async function measure({ server, scaled }) {
  const plain = await warmSession(server, PLAIN);
  const ours = await warmSession(server, OURS);
  const rounds = await samples(scaled(12), async (round) => [
    await stepTimes(plain, round),
    await stepTimes(ours, round),
  ]);
  const [without, withGate] = [0, 1].map((side) => median(rounds.flatMap((times) => times[side])));
  const verdicts = median(await samples(50, () => serversOwnTime(ours)));
  const name = 'Added to each tool call by the gate';
  const most = 2 + ALLOWANCE_MS / verdicts;
  return [{ name, unit: 'ms', ours: withGate - without, base: verdicts, against: "the server's two verdicts", most }];
}
