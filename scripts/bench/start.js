import { launch, newWorld, OURS, PLAIN, THEIRS } from './contenders.js';
import { median } from './report.js';

/** The contenders take turns. Each keeps its HOME but no process, and its first start does not count. */
export async function measure({ server, scaled }) {
  const times = { [PLAIN]: [], [THEIRS]: [], [OURS]: [] };
  const worlds = {};
  for (let round = 0; round <= scaled(15); round++) {
    for (const name of Object.keys(times)) {
      worlds[name] ??= await newWorld(server);
      const { startMs } = await launch(worlds[name], name);
      if (round > 0) times[name].push(startMs);
      await worlds[name].endProcesses();
    }
  }
  const row = { name: "Cold start to qwen's prompt", unit: 'ms', ours: median(times[OURS]) };
  return [
    { ...row, base: median(times[PLAIN]), against: PLAIN, most: 1.15 },
    { ...row, base: median(times[THEIRS]), against: THEIRS },
  ];
}
