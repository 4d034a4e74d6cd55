import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBuiltIn } from '../../test/support/built-in.js';
import { writeFile } from '../../test/support/files.js';
import { git, repositoryIn } from '../../test/support/host.js';
import { append, calls } from '../../test/support/model.js';
import { closeWorlds, newWorld } from './contenders.js';
import { median, samples } from './report.js';

const FILES = 50_000;
const FILES_IN_A_FOLDER = 20;
const TURNS = 2;
/** After a turn, qwen makes model calls of its own and the daemon takes a snapshot. Neither belongs to the next. */
const SETTLE_MS = 2000;

async function largeRepositoryIn(folder) {
  for (let number = 0; number < FILES; number++) {
    const inner = Math.floor(number / FILES_IN_A_FOLDER);
    writeFile(join(folder, `src/${inner % 50}/${inner}/${number}.js`), `export const value = ${number};\n`.repeat(20));
  }
  await git(folder, 'init');
  await git(folder, 'config', 'gc.auto', '0');
  await repositoryIn(folder, { '.gitignore': '/home\n/tmp\n' });
  await git(folder, 'gc', '--quiet');
}

/** For each of a new session's first turns: until the model is asked, and from then until its command has run. */
async function turnTimes(world, cwd) {
  const session = await world.start(['--yolo'], { cwd });
  const times = await samples(TURNS, async () => {
    const word = world.model.script(calls(append('src/0/0/0.js')));
    const sentAt = performance.now();
    await session.ask(word);
    await sleep(SETTLE_MS);
    const [first, second] = world.model.asked(word).map(({ at }) => at);
    return { request: first - sentAt, tool: second - first };
  });
  await session.stop();
  return times;
}

export async function measure({ scaled }) {
  const server = await startBuiltIn();
  try {
    // The repository holds one world's home folder, so that world takes no snapshots of it.
    const worlds = [await newWorld(server), await newWorld(server)];
    await largeRepositoryIn(worlds[0].root);
    const rounds = await samples(scaled(9), () => samples(2, (side) => turnTimes(worlds[side], worlds[0].root)));
    const row = (name, field, turns, base) => {
      const [without, ours] = [0, 1].map((side) =>
        median(rounds.flatMap((round) => round[side].slice(...turns).map((times) => times[field]))),
      );
      return { name, unit: 'ms', ours: ours - without, base, against: 'its limit', most: 1 };
    };
    return [
      row("Snapshots add to a turn's first request", 'request', [1], 50),
      row("The same, in a session's first turn", 'request', [0, 1], 50),
      row("Snapshots add to a turn's first tool", 'tool', [1], 500),
      row("The same, in a session's first turn", 'tool', [0, 1], 500),
    ];
  } finally {
    await closeWorlds();
    await server.close();
  }
}
