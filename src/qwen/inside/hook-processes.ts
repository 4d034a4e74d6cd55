// qwen starts a hook in the workspace, which may be gone, and most builds run a call whose hook cannot start or dies.
import type { ChildProcess, spawn, SpawnOptions } from 'node:child_process';
import { DirectHook, isFrequent } from './direct-hook.ts';
import type { SpeedupPlan } from './plan.ts';

type Spawn = typeof spawn;
type Hook = ChildProcess | DirectHook;

/** The events after which another hook can have changed a call. */
const CALL_EVENTS = ['PreToolUse', 'PermissionRequest'];
const MAX_KEPT_RUNS = 100;

interface Parts {
  folder: string;
  /** Called once, before the first hook starts. */
  joinLaunch: () => SpeedupPlan | undefined;
  /** Called as qwen starts one of our hooks. */
  onStart: () => void;
}

/** One run of our hook on a call. `again` runs it on another payload, and resolves to its reply. */
export interface HookRun {
  payload: Record<string, unknown>;
  again: (payload: object) => Promise<string>;
}

/** Starts our hooks for qwen, so that none of them fails open. It knows them by a variable that install.ts sets. */
export class OurHooks {
  private launch: { plan: SpeedupPlan | undefined } | undefined;
  private runs: { name: string; payload: string; start: () => Hook }[] = [];

  constructor(private readonly parts: Parts) {}

  wrap(original: Spawn): Spawn {
    const apply = (target: Spawn, self: unknown, args: unknown[]): unknown => {
      const [command, words, options] = args as [string, string[], SpawnOptions | undefined];
      if (options?.env?.OMNI_QWEN_HOOK === undefined) return Reflect.apply(target, self, args);
      const name = options.env.OMNI_QWEN_EVENT ?? '';
      const startScript = (waited: number) =>
        target(command, words, { ...options, cwd: '/', env: { ...options.env, OMNI_QWEN_WAITED: `${waited}` } });
      const start = () => this.start(name, startScript, options.env?.OMNI_QWEN_HOOK);
      const hook = start();
      if (CALL_EVENTS.includes(name)) this.keepRun(name, hook, start);
      this.parts.onStart();
      return hook;
    };
    return new Proxy(original, { apply });
  }

  /** Takes the latest run of the hook `name` whose payload has these fields. */
  takeRun(name: string, fields: Record<string, unknown>): HookRun | undefined {
    const texts = Object.entries(fields).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
    const run = this.runs.findLast((one) => one.name === name && texts.every((text) => one.payload.includes(text)));
    this.runs = this.runs.filter((other) => other !== run);
    return run && { payload: JSON.parse(run.payload) as HookRun['payload'], again: (next) => ask(run.start(), next) };
  }

  private start(name: string, startScript: (waited: number) => ChildProcess, failureReply = ''): Hook {
    const { folder, joinLaunch } = this.parts;
    const { plan } = (this.launch ??= { plan: joinLaunch() });
    const hook = plan && isFrequent(name) ? new DirectHook({ name, plan, folder, startScript }) : startScript(0);
    if (failureReply) replyOnFailure(hook, failureReply);
    return hook;
  }

  private keepRun(name: string, { stdin }: Hook, start: () => Hook): void {
    if (!stdin) return;
    const run = { name, payload: '', start };
    const write = stdin.write.bind(stdin) as (...args: unknown[]) => boolean;
    stdin.write = (...args: unknown[]) => ((run.payload += String(args[0])), write(...args));
    this.runs = [...this.runs, run].slice(-MAX_KEPT_RUNS);
  }
}

/** Has a hook that fails look like one that printed `reply`. qwen takes whichever end it hears of first. */
function replyOnFailure(hook: Hook, reply: string): void {
  const fail = () => {
    hook.stdout?.emit('data', Buffer.from(reply));
    hook.emit('close', 0);
  };
  hook.once('error', fail);
  hook.once('exit', (code) => code === 0 || fail());
}

function ask(hook: Hook, payload: object): Promise<string> {
  const chunks: Buffer[] = [];
  hook.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
  hook.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  return new Promise((resolve, reject) => {
    hook.once('close', (code) => (code === 0 ? resolve(Buffer.concat(chunks).toString()) : reject(new Error())));
    hook.once('error', reject);
  });
}
