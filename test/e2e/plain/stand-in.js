import { join } from 'node:path';
import { readFile, writeFile } from '../../support/files.js';
import { OMNI_QWEN, ROOT } from '../../support/paths.js';
import { until } from '../../support/wait.js';
import { worldFor } from '../../support/world.js';

const REPLAY = JSON.stringify(join(ROOT, 'scripts/bench/replay-qwen.sh'));

/** It draws a composer as the benchmark's stand-in does, and runs each line that is typed as a shell command. */
const STAND_IN = `#!/usr/bin/env bash
[[ $1 == --version ]] && exec ${REPLAY} --version
stty -echo
${REPLAY} "$@" &
while read -r line; do eval "$line"; done
`;

/** A world for what happens around qwen. `program` writes a script that comes first on its PATH. */
export async function standInWorld(context) {
  const world = await worldFor(context);
  const bin = join(world.root, 'bin');
  const program = (name, script) => writeFile(join(bin, name), script, { mode: 0o755 });
  Object.assign(world.env, { OMNIGENT_QWEN_PATH: program('qwen', STAND_IN), PATH: `${bin}:${world.env.PATH}` });
  return Object.assign(world, { bin, program });
}

let commands = 0;

/** The output of a command that the stand-in runs. */
export async function outputOf(session, command) {
  const file = join(session.workspace, `output-${++commands}`);
  await session.tui.type(`{ ${command}; echo .; } >${file} 2>&1\n`);
  return (await until(() => readFile(file)?.endsWith('.\n') && readFile(file))).slice(0, -2).trim();
}

/** Runs the command in a terminal of no known make, with `variables`. `bytes()` gives all that it is sent from then on. */
export async function terminalWith(world, variables, args) {
  const plain = ['TMUX', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION'].flatMap((name) => ['-u', name]);
  const assignments = Object.entries({ TERM: 'xterm-256color', ...variables }).map((pair) => pair.join('='));
  const command = ['env', ...plain, ...assignments, process.execPath, OMNI_QWEN];
  const terminal = await world.terminal(args, { command });
  await terminal.tmux('pipe-pane', `cat >${terminal.socket}.bytes`);
  return { ...terminal, bytes: () => readFile(`${terminal.socket}.bytes`) ?? '' };
}

export async function detach(terminal) {
  await terminal.press('C-\\');
  return terminal.exitCode();
}
