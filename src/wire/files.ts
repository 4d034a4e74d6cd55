// What the file panels get from a runner or a host.
import * as z from 'zod/mini';
import { flag, text } from './lenient.ts';

/** An entry of a folder or of a search. */
export const FileEntry = z.object({
  name: z.string(),
  path: z.string(),
  type: text,
});
export type FileEntry = z.infer<typeof FileEntry>;

export const FileContent = z.object({
  path: z.string(),
  content: z.string(),
  content_type: text,
  encoding: z.enum(['utf-8', 'base64']),
  truncated: flag,
  /** Our own, for a save to name what it replaces. Only a whole text has one. */
  version: text,
});
export type FileContent = z.infer<typeof FileContent>;

export const GIT_MODES = { file: '100644', executable: '100755', link: '120000' };
