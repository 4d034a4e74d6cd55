import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { execa } from 'execa';
import { qwenProgram } from '../../lifecycle/start/programs.ts';
import { optionsOf, separate } from '../../qwen/launch/args.ts';
import { MODEL_SUBCOMMANDS, PRINTING, SUBCOMMANDS } from '../../qwen/launch/options.ts';
import { processCaller } from '../caller.ts';
import { note } from '../output.ts';

const HELP_WITHIN_MS = 10_000;

function mayRunModel(args: string[]): boolean {
  const [first = ''] = separate(args).positionals;
  if (optionsOf(args).some(({ names }) => names.some((name) => PRINTING.includes(name)))) return false;
  return MODEL_SUBCOMMANDS.includes(first) || !SUBCOMMANDS.includes(first);
}

/** Whether the installed qwen has a command of this name, as a newer one may. Without a qwen it has none. */
export async function isQwenCommand(word: string): Promise<boolean> {
  const help = await qwenProgram(processCaller())
    .then((program) => execa(program, ['--help'], { stdin: 'ignore', timeout: HELP_WITHIN_MS }))
    .catch(() => undefined);
  return help?.stdout.split('\n').some((line) => line.startsWith(`  qwen ${word} `)) ?? false;
}

/** Runs qwen as if it had been called itself: with this process's streams, and with its exit code as ours. */
export async function runPlain(args: string[]): Promise<void> {
  const program = await qwenProgram(processCaller());
  if (mayRunModel(args))
    note('omni-qwen: This is plain qwen. What its model does is not mirrored, and no policy judges it.');
  const qwen = spawn(program, args, { stdio: 'inherit' });
  // A terminal sends its Ctrl+C to qwen as well.
  process.on('SIGINT', () => process.stdin.isTTY || qwen.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => qwen.kill(signal));
  const [code, signal] = (await once(qwen, 'exit')) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
}
