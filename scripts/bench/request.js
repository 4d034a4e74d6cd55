import { join } from 'node:path';
import { execa } from 'execa';
import { calls, MODEL, tool } from '../../test/support/model.js';
import { DENY_REASON, govern, MARKS } from '../../test/support/policies.js';
import { writeFile } from '../../test/support/world.js';
import { newWorld } from './contenders.js';
import { median, samples } from './report.js';

const HISTORY_BYTES = 1_000_000;
const MOST_MS = 15;

/** qwen would otherwise clear old results, and compress its history, long before that is so large. */
const SETTINGS = {
  model: { name: MODEL, generationConfig: { contextWindowSize: 10_000_000 } },
  context: { clearContextOnIdle: { toolResultsTotalCharsThreshold: -1 } },
  memory: { enableManagedAutoMemory: false },
  ui: { enableFollowupSuggestions: false },
};

/** A turn that reads so many files of 8 KB. Resolves to its requests. */
async function readFiles({ model, workspace }, session, count) {
  const before = model.bodies.length;
  const reads = Array.from({ length: count }, (_, file) => {
    const lines = Array.from({ length: 200 }, (_, line) => `const größe_${line} = measure(${before}, "${file}");`);
    return tool('read_file', { file_path: writeFile(join(workspace, `${before}-${file}.js`), lines.join('\n')) });
  });
  await session.ask(model.script(calls(...reads)));
  return model.bodies.slice(before);
}

async function addedTo(bodies, { bridge_dir }) {
  const args = [join(import.meta.dirname, 'request-client.js'), join(bridge_dir, 'qwen/input.ndjson')];
  const ours = median(JSON.parse((await execa(process.execPath, args, { input: bodies.join('\n') })).stdout));
  return { unit: 'ms', ours, base: MOST_MS, against: 'its limit' };
}

export async function measure({ server, scaled }) {
  const world = await newWorld(server, {}, SETTINGS);
  const session = await world.start(['--yolo']);
  await govern(server, session.id);
  while ((world.model.bodies.at(-1)?.length ?? 0) < HISTORY_BYTES) await readFiles(world, session, 5);
  const moreRequests = async () => (await samples(scaled(15), () => readFiles(world, session, 1))).flat();

  const clean = await moreRequests();
  await session.ask(`look at @${writeFile(join(world.workspace, 'secret.txt'), MARKS.denyResult)} too`);
  const denied = (await moreRequests()).map((body) =>
    body.replace(`Denied by policy: ${DENY_REASON}`, MARKS.denyResult),
  );
  const unrelated = clean.map((body, index) => body.replace(MODEL, `model-${index}`));
  return [
    { name: 'The gate adds to a request of 1 MB', ...(await addedTo(clean, session)), most: 1 },
    { name: 'The same, with a text to replace', ...(await addedTo(denied, session)), most: 1 },
    { name: 'The same, the first with its history', ...(await addedTo(unrelated, session)) },
  ];
}
