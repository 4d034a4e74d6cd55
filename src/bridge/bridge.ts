import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { assertOwnFolder, JsonFile, makePrivateFolder, replaceFile, stateRoot } from '../base/files.ts';
import { Supervised } from '../base/supervised.ts';
import { LaunchRecord, SessionRecord, StatusRecord, TmuxRecord } from './records.ts';

const sessionsRoot = () => join(stateRoot(), 'sessions');

/** One session's private folder. docs/architecture.md lists its files. */
export class Bridge {
  readonly session: JsonFile<SessionRecord>;
  readonly launch: JsonFile<LaunchRecord>;
  readonly tmux: JsonFile<z.infer<typeof TmuxRecord>>;
  readonly status: JsonFile<StatusRecord>;
  readonly daemon: Supervised;
  readonly journal: string;
  readonly log: string;
  /** The tunnel's secret, present only while the session runs. */
  readonly secret: string;
  /** Says that qwen was ended on purpose, and why. */
  readonly stopRequest: string;
  readonly leaveRequest: string;
  /** All that belongs to one launch of qwen. */
  readonly qwenDir: string;
  readonly qwenLifeline: string;

  constructor(readonly dir: string) {
    this.session = new JsonFile(join(dir, 'session.json'), SessionRecord, { flush: true });
    this.launch = new JsonFile(join(dir, 'launch.json'), LaunchRecord, { flush: true });
    this.tmux = new JsonFile(join(dir, 'tmux.json'), TmuxRecord);
    this.status = new JsonFile(join(dir, 'status.json'), StatusRecord);
    this.daemon = new Supervised(dir, 'daemon');
    this.journal = join(dir, 'journal.ndjson');
    this.log = join(dir, 'daemon.log');
    this.secret = join(dir, 'tunnel.secret');
    this.qwenDir = join(dir, 'qwen');
    this.stopRequest = join(this.qwenDir, 'stop');
    this.leaveRequest = join(dir, 'daemon.leave');
    this.qwenLifeline = join(this.qwenDir, 'alive');
  }

  /** An ended session's daemon lingers to deliver. This sends it away; the next one delivers the rest. */
  askDaemonToLeave(): void {
    replaceFile(this.leaveRequest, '');
  }

  static create(id: string): Bridge {
    makePrivateFolder(stateRoot());
    makePrivateFolder(sessionsRoot());
    return new Bridge(makePrivateFolder(join(sessionsRoot(), id)));
  }

  /** The stored sessions whose id starts with `prefix`. */
  static list(prefix = ''): Bridge[] {
    if (!existsSync(sessionsRoot())) return [];
    for (const folder of [stateRoot(), sessionsRoot()]) assertOwnFolder(folder);
    return readdirSync(sessionsRoot(), { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name.startsWith(prefix))
      .map(({ name: id }) => new Bridge(join(sessionsRoot(), id)))
      .filter((bridge) => existsSync(bridge.launch.path));
  }
}

export function required<T>(file: JsonFile<T>): T {
  const value = file.read();
  if (value) return value;
  const hint = 'If a newer omni-qwen wrote it, upgrade. Otherwise remove its folder and resume the session by its id.';
  throw new Failure('bad_file', `${file.path} is missing or unreadable.`, hint);
}
