// Each hook costs qwen a fork, a shell and a curl. This answers the frequent ones from within qwen's process,
// by asking the daemon as hook.sh would. Whatever it cannot settle that way, hook.sh gets.
import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { askDaemon } from './control.ts';
import type { SpeedupPlan } from './plan.ts';

/** After a sleep, a timer fires before a reply that has come can be read. */
const LAST_LOOK_MS = 1000;

/** Seconds to wait for the daemon, as in hook.sh. */
type Way = number | 'nothing to do' | 'hook.sh';

const afterCall = (plan: SpeedupPlan): Way => (plan.hasPolicy ? 20 : 'nothing to do');
const WAYS: Record<string, (plan: SpeedupPlan, payload: string, folder: string) => Way> = {
  PermissionRequest: () => 50,
  PreToolUse: () => 50,
  PostToolUse: afterCall,
  PostToolUseFailure: afterCall,
  PostToolBatch: (_, __, folder) => (existsSync(join(folder, 'step-wanted')) ? 'hook.sh' : 'nothing to do'),
  UserPromptSubmit: (plan, payload) =>
    !payload.includes('"prompt":""') ? 'hook.sh' : plan.hasBudget ? 50 : 'nothing to do',
};

export const isFrequent = (hookName = '') => Object.hasOwn(WAYS, hookName);

interface Hook {
  name: string;
  plan: SpeedupPlan;
  folder: string;
  /** Starts hook.sh, whose clock then shows these seconds. */
  startScript: (waited: number) => ChildProcess;
}

/** As much of a child process as qwen's hook runner uses. With no pid, qwen cancels it through `kill`. */
export class DirectHook extends EventEmitter {
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  private readonly startedAt = Date.now();
  private readonly asking = new AbortController();
  private script: ChildProcess | undefined;
  private isCancelled = false;

  constructor(private readonly hook: Hook) {
    super();
    text(this.stdin)
      .then((payload) => this.answer(payload))
      .catch((error) => this.emit('error', error));
  }

  readonly kill = (): void => {
    this.isCancelled = true;
    this.asking.abort();
    try {
      if (this.script?.pid) process.kill(-this.script.pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  };

  private get waited(): number {
    return Math.max(0, Math.floor((Date.now() - this.startedAt) / 1000));
  }

  private async answer(payload: string): Promise<void> {
    const { name, plan, folder } = this.hook;
    const way = WAYS[name]?.(plan, payload, folder);
    const reply = way === 'nothing to do' ? '' : typeof way === 'number' ? await this.ask(payload, way) : undefined;
    if (this.isCancelled) return void this.emit('close', null);
    if (reply === undefined) return this.handOver(payload);
    this.stdout.emit('data', Buffer.from(reply));
    this.emit('close', 0);
  }

  private ask(payload: string, seconds: number): Promise<string | undefined> {
    let timer = setTimeout(() => (timer = setTimeout(() => this.asking.abort(), LAST_LOOK_MS)), seconds * 1000);
    const path = `/hook?waited=${this.waited}&event=${this.hook.name}`;
    return askDaemon(this.hook.plan.controlSocket, path, payload, this.asking.signal)
      .catch(() => undefined)
      .finally(() => clearTimeout(timer));
  }

  private handOver(payload: string): void {
    const script = (this.script = this.hook.startScript(this.waited));
    process.once('exit', this.kill);
    script.once('close', () => process.off('exit', this.kill));
    for (const event of ['error', 'exit', 'close']) script.on(event, (value) => this.emit(event, value));
    script.stdout?.on('data', (data) => this.stdout.emit('data', data));
    script.stderr?.resume();
    script.stdin?.on('error', () => {}).end(payload);
  }
}
