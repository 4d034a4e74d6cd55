import { setTimeout as sleep } from 'node:timers/promises';
import { closeWorlds, OURS, THEIRS, warmSession } from './contenders.js';
import { cpuMsOf, memoryOf, sum, wrapperProcesses } from './processes.js';

/** Both runtimes give memory back and compile in the background for a while after their last work. */
const SETTLE_MS = 30_000;
const IDLE_MS = 60_000;

async function footprintOf(server, name, scaled) {
  const { world, terminal } = await warmSession(server, name);
  await sleep(SETTLE_MS);
  // Those that come and go are counted in their parents' CPU time.
  const lasting = async () => {
    const earlier = await wrapperProcesses(world);
    await sleep(500);
    return (await wrapperProcesses(world)).filter(({ pid }) => earlier.some((other) => other.pid === pid));
  };
  const total = (processes, of) => sum(processes.map(({ pid }) => of(pid)));
  const pss = (pid) => memoryOf(pid, 'Pss');

  const attached = await lasting();
  const cpuBefore = total(attached, cpuMsOf);
  await sleep(scaled(IDLE_MS));
  const result = {
    cpu: ((total(attached, cpuMsOf) - cpuBefore) / scaled(IDLE_MS)) * 100,
    attached: total(attached, pss),
  };
  for (const { pid, line } of attached) console.error(`  ${pss(pid).toFixed(1)} MB\t${line.slice(0, 100)}`);
  if (name === OURS) {
    await terminal.press('C-\\');
    await terminal.exitCode();
    result.detached = total(await lasting(), pss);
  }
  await closeWorlds();
  return result;
}

export async function measure({ server, scaled }) {
  const theirs = await footprintOf(server, THEIRS, scaled);
  const ours = await footprintOf(server, OURS, scaled);
  const memory = { unit: 'MB', base: theirs.attached };
  return [
    { ...memory, name: 'Memory, attached', ours: ours.attached, against: THEIRS, most: 1 / 4 },
    { ...memory, name: 'Memory, detached', ours: ours.detached, against: `${THEIRS} attached`, most: 1 / 6 },
    { name: 'Idle CPU', unit: '%', ours: ours.cpu, base: theirs.cpu, against: THEIRS, most: 1 / 30 },
  ];
}
