// Each run of a set-up command keeps a report among the files of its session's launch.
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { JsonFile } from '../../base/files.ts';
import { isProcessAlive } from '../../base/process/pid.ts';

/** A set-up command that takes longer is ended. */
export const SETUP_WITHIN_SECONDS = 30 * 60;
const TAIL_BYTES = 4000;

const SetupReport = z.object({
  pid: z.number(),
  command: z.string(),
  path: z.string(),
  log: z.string(),
  end: z.object({ hasFailed: z.boolean(), title: z.string(), text: z.string() }).optional(),
});
export type SetupReport = z.infer<typeof SetupReport>;

export const reportFile = (launchDir: string, pid: number) =>
  new JsonFile(join(launchDir, `worktree-${pid}.json`), SetupReport);

/** The set-up is given up once this file is there. */
export const skipFile = (launchDir: string, pid: number) => join(launchDir, `worktree-${pid}.skip`);

export function setupReports(launchDir: string): SetupReport[] {
  return (existsSync(launchDir) ? readdirSync(launchDir) : []).flatMap((name) => {
    const pid = /^worktree-(\d+)\.json$/.exec(name)?.[1];
    return (pid && reportFile(launchDir, Number(pid)).read()) || [];
  });
}

export const isRunning = ({ end, pid }: SetupReport) => !end && isProcessAlive(pid);

/** The end of the output as a terminal would leave it, with no colours and only the last state of a progress line. */
export function lastLines(log: string, count: number): string {
  if (!existsSync(log)) return '';
  const file = openSync(log, 'r');
  const bytes = Buffer.alloc(TAIL_BYTES);
  const size = readSync(file, bytes, 0, TAIL_BYTES, Math.max(0, fstatSync(file).size - TAIL_BYTES));
  closeSync(file);
  const lines = stripVTControlCharacters(bytes.toString('utf8', 0, size))
    .trimEnd()
    .split(/\r*\n/);
  return lines
    .slice(-count)
    .map((line) => line.split('\r').at(-1))
    .join('\n');
}
