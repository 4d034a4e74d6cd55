import { resolve } from 'node:path';
import { Failure } from '../base/failure.ts';
import { findProgram } from '../base/programs.ts';
import { INSTALL } from './version.ts';

/** qwen's absolute path. `configured` is a command from a file, with the place that names it. */
export function findQwen(configured?: { command: string; source: string }): string {
  const command = process.env.OMNIGENT_QWEN_PATH?.trim();
  const named = command ? { command, source: 'OMNIGENT_QWEN_PATH' } : configured;
  const path = findProgram(named?.command ?? 'qwen');
  if (path) return resolve(path);
  throw named
    ? new Failure(
        'missing_program',
        `${named.source} names ${named.command}, which is no program.`,
        'Correct it or unset it.',
      )
    : new Failure('missing_program', 'qwen is not on PATH.', `Install it: ${INSTALL}`);
}
