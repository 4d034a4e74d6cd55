import { renameSync } from 'node:fs';
import pino, { type Logger } from 'pino';
import { asFailure } from '../base/failure.ts';
import { sizeOf } from '../base/files.ts';

const MAX_LOG_BYTES = 1024 * 1024;

/** The daemon's log: two files of at most 1 MiB each. A log that cannot be written stops nothing. */
export class Log {
  private readonly logger: Logger;
  private readonly lastProblem = new Map<string, string>();

  constructor(path: string) {
    const file = pino.destination({ dest: path, sync: true, mode: 0o600, maxLength: MAX_LOG_BYTES });
    file.on('error', () => {});
    const write = (line: string) => {
      if (sizeOf(path) > MAX_LOG_BYTES) {
        renameSync(path, `${path}.1`);
        file.reopen();
      }
      file.write(line);
    };
    this.logger = pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime }, { write });
  }

  info(message: string): void {
    this.logger.info(message);
  }

  /** A problem that repeats unchanged is logged once. */
  problem(doing: string, error: unknown): void {
    const { message, code } = asFailure(error);
    if (this.lastProblem.get(doing) === message) return;
    this.lastProblem.set(doing, message);
    this.logger.warn(
      { stack: code === 'internal' && error instanceof Error ? error.stack : undefined },
      `${doing}: ${message}`,
    );
  }
}
