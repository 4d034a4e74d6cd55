// A program that gets a worktree ready, while qwen waits for its end. pane.sh runs it before a qwen that starts in a
// new worktree, and the guard in the place of qwen's own `git worktree add`.
// Usage: LAUNCH_DIR shown|unseen PATH [BRANCH BASE]. With a branch, it first makes the worktree.
import { openSync, existsSync, readFileSync, writeSync } from 'node:fs';
import { expandHome } from '../base/environment.ts';
import { asFailure } from '../base/failure.ts';
import { sizeOf } from '../base/files.ts';
import { destinationOf } from '../base/paths.ts';
import { printable } from '../base/text.ts';
import { configIfAny } from '../config/file.ts';
import { addWorktree } from '../workspace/worktrees/create.ts';
import { setUp, type Setup } from '../workspace/worktrees/setup.ts';
import { lastLines, reportFile, SETUP_WITHIN_SECONDS, skipFile } from '../lifecycle/worktrees/reports.ts';

const FOLLOW_MS = 100;
const LINES_KEPT = 30;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';
const ENDINGS = {
  skipped: 'was skipped',
  slow: `was ended after ${SETUP_WITHIN_SECONDS / 60} minutes`,
  stopped: 'was stopped with its session',
};

const { env, pid } = process;
const [launchDir = '', sight, path = '', branch, base] = process.argv.slice(2);
const ending = new AbortController();
const end = (why: keyof typeof ENDINGS) => ending.abort(why);

let terminal: number | undefined;
function show(output: string | Buffer): void {
  try {
    if (sight === 'shown') writeSync((terminal ??= openSync('/dev/tty', 'w')), Buffer.from(output));
  } catch {
    // The terminal has gone, and the log has it all.
  }
}

/** Reports the set-up, and shows its output. Returns the function that reports its end. */
function follow(setup: Setup) {
  const { command, log } = setup;
  const [report, startedAt] = [reportFile(launchDir, pid), Date.now()];
  report.write({ pid, ...setup });
  show(`Setting up the worktree. qwen starts afterwards.\n$ ${printable(command)}\n`);
  let offset = sizeOf(log);
  const look = () => {
    const fresh = sight === 'shown' && sizeOf(log) > offset ? readFileSync(log).subarray(offset) : '';
    offset += fresh.length;
    show(fresh);
    if (existsSync(skipFile(launchDir, pid))) end('skipped');
    if (Date.now() - startedAt > SETUP_WITHIN_SECONDS * 1000) end('slow');
  };
  setInterval(look, FOLLOW_MS).unref();
  return (exitCode: number | undefined) => {
    const why = ending.signal.reason as keyof typeof ENDINGS | undefined;
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    const failure = why ? ENDINGS[why] : `failed${exitCode ? ` with exit code ${exitCode}` : ''}`;
    const hasFailed = exitCode !== 0;
    const title = `The worktree's set-up ${hasFailed ? failure : `took ${seconds} s`}`;
    const advice = hasFailed ? `\n\nqwen works without it. All of its output is in ${log}` : '';
    const text = `$ ${command}\n${lastLines(log, LINES_KEPT)}${advice}`;
    report.write({ pid, ...setup, end: { hasFailed, title, text } });
    show(CLEAR_SCREEN);
  };
}

async function main(): Promise<void> {
  const commands = Object.entries((await configIfAny(env))?.worktrees.setup ?? {});
  if (branch) await addWorktree({ folder: process.cwd(), path, branch, base }, env);
  process.on('SIGINT', () => end(branch ? 'stopped' : 'skipped'));
  for (const signal of ['SIGHUP', 'SIGTERM']) process.on(signal, () => end('stopped'));
  let finish: ReturnType<typeof follow> | undefined;
  const given = {
    commandFor: (repository: string) =>
      commands.find(([folder]) => destinationOf(expandHome(folder, env)) === repository)?.[1],
    onStart: (setup: Setup) => (finish = follow(setup)),
    signal: ending.signal,
    staysDue: () => ending.signal.reason === 'stopped',
  };
  // The worktree is there, whatever becomes of its set-up.
  const exitCode = await setUp(path, given, env).catch(() => undefined);
  finish?.(exitCode);
}

main().catch((error: unknown) => {
  const { message, hint } = asFailure(error);
  process.stderr.write(`${message} ${hint}\n`);
  process.exitCode = 1;
});
