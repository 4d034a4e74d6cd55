import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

const procFile = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
/** The fields of /proc/PID/stat from the third on. The second, the name, may hold spaces. */
const statOf = (pid) => procFile(pid, 'stat').split(') ').at(-1).split(' ').map(Number);

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** All of a world's processes but qwen's own and the user's terminal. The wrapper's tmux and shells count. */
export async function wrapperProcesses(world) {
  const isOthers = /^\S*node( -\S+)* \S*(bin\/qwen|qwen-code\/)|terminal-\d|trap : INT;|^cat$/;
  return (await world.commandLines()).filter(({ line }) => line && !isOthers.test(line));
}

/** A field of a process's memory map, in MB. */
export function memoryOf(pid, field) {
  return Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(procFile(pid, 'smaps_rollup'))[1]) / 1000;
}

/** The CPU time of a process's threads, and of the children that it has waited for. */
export function cpuMsOf(pid) {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => parseInt(procFile(pid, `task/${id}/schedstat`)));
  return sum(threads) / 1e6 + sum(statOf(pid).slice(13, 15)) * TICK_MS;
}
