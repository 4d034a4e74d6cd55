import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { parseJson } from '../../base/files.ts';
import { findPrograms } from '../../base/process/programs.ts';
import { INSTALL } from '../dialects/known.ts';
import { ASKING, LOCATED, OURSELF } from '../inside/contract.ts';
import type { Located } from '../inside/locate.ts';
import { isBuildAt, versionAt } from '../probe/builds.ts';
import { withPreload } from './preload.ts';

const ANSWER_WITHIN_MS = 20_000;

const LocatedLine: z.ZodType<Located> = z.object({
  root: z.string(),
  node: z.string(),
  launcher: z.object({ path: z.string(), updates: z.string() }).optional(),
});

/** A command that runs qwen. `located` is absent if that qwen did not load the file in our NODE_OPTIONS. */
export interface InstalledQwen {
  program: string;
  version: string | undefined;
  located: Located | undefined;
  stderr: string;
}

/** A command from a file, with the place that names it. */
export interface NamedCommand {
  command: string;
  source: string;
}

/**
 * Asks `program` what it runs, each time, because a wrapper stays the same when its qwen changes, and so does qwen's
 * own launcher. Resolves to undefined if it leads back to omni-qwen.
 */
function ask(program: string, { workspace, env }: Surroundings): Promise<InstalledQwen | undefined> {
  const NODE_OPTIONS = withPreload(join(import.meta.dirname, 'locate.js'), env.NODE_OPTIONS);
  // The launcher would answer with CLI_VERSION, which other programs set too.
  const variables = { ...env, NODE_OPTIONS, CLI_VERSION: undefined, [ASKING]: '1' };
  const options = { cwd: workspace, env: variables, timeout: ANSWER_WITHIN_MS, killSignal: 'SIGKILL' } as const;
  // Unlike execa, execFile ends at its timeout even if a wrapper's child keeps the output open.
  return new Promise((resolve) => {
    const child = execFile(program, ['--version'], options, (_, stdout, stderr) => {
      if (stdout.includes(OURSELF)) return resolve(undefined);
      // A wrapper that runs on Node tells of itself too.
      const located = stdout
        .split(LOCATED)
        .map((text) => parseJson(LocatedLine, text.split('\n')[0], { jitless: true }))
        .find((one) => one && isBuildAt(one.root));
      const version = (located && versionAt(located.root)) ?? /^v?(\d+\.\d+\.\d+\S*)\s*$/m.exec(stdout)?.[1];
      resolve({ program, version, located, stderr });
    });
    child.stdin?.end();
  });
}

/** The first of the commands that `take` accepts. A link to omni-qwen, or a wrapper, may stand in qwen's place. */
async function firstQwen<T>(
  { workspace, env }: Surroundings,
  configured: NamedCommand | undefined,
  take: (program: string) => Promise<T | undefined> | T,
): Promise<T> {
  const command = env.OMNIGENT_QWEN_PATH?.trim();
  const named = command ? { command, source: 'OMNIGENT_QWEN_PATH' } : configured;
  for (const program of findPrograms(named?.command ?? 'qwen', env, workspace)) {
    const taken = /^omni-qwen(\.cjs)?$/.test(basename(realpathSync(program))) ? undefined : await take(program);
    if (taken) return taken;
  }
  throw named
    ? new Failure(
        'missing_program',
        `${named.source} names ${named.command}, which is no program, or is omni-qwen itself.`,
        'Correct it or unset it.',
      )
    : new Failure('missing_program', 'qwen is not on PATH.', `Install it: ${INSTALL}`);
}

export const locateQwen = (surroundings: Surroundings, configured?: NamedCommand): Promise<InstalledQwen> =>
  firstQwen(surroundings, configured, (program) => ask(program, surroundings));

/** Only its absolute path, for which qwen's own entry file need not be asked. */
export const findQwen = (surroundings: Surroundings, configured?: NamedCommand): Promise<string> =>
  firstQwen(surroundings, configured, async (program) =>
    isBuildAt(dirname(realpathSync(program))) ? program : (await ask(program, surroundings))?.program,
  );
