import { Failure, hasCode } from '../../base/failure.ts';

/** A request that is not served, with words for the person who made it. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const notFound = () => new Refused(404, 'not_found', 'The workspace has no such file or folder.');

export const tooLarge = (limit: number, doing: string) =>
  new Refused(413, 'too_large', `A file can have ${limit / 2 ** 20} MiB to be ${doing}. Use the terminal.`);

const isMissing = (error: unknown) => hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG');

/** For `catch`: a path that is not there gives undefined. */
export function ifMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

export function asRefused(error: unknown): Refused | undefined {
  if (error instanceof Refused) return error;
  if (error instanceof Failure) return new Refused(500, error.code, `${error.message} ${error.hint}`.trim());
  if (isMissing(error)) return notFound();
  if (hasCode(error, 'EACCES', 'EPERM', 'EROFS'))
    return new Refused(403, 'permission_denied', "The file's or its folder's permissions forbid this.");
  return undefined;
}
