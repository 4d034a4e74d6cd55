import { resolve } from 'node:path';
import { Failure } from '../base/failure.ts';
import { findProgram } from '../base/programs.ts';

/** qwen's absolute path. */
export function findQwen(): string {
  const named = process.env.OMNIGENT_QWEN_PATH?.trim();
  const path = findProgram(named || 'qwen');
  if (path) return resolve(path);
  throw named
    ? new Failure(
        'missing_program',
        `OMNIGENT_QWEN_PATH names ${named}, which is no program.`,
        'Correct it or unset it.',
      )
    : new Failure('missing_program', 'qwen is not on PATH.', 'Install it: npm install -g @qwen-code/qwen-code');
}
