// qwen runs a call whose hook outlasts a timer. After a sleep such a timer fires before the hook's reply can be read,
// and another hook's slowness can use it up. Our hooks keep time themselves.

const HOOK_LIMIT_MS = 60_000;
const NEVER_MS = 2 ** 31 - 1;
/** Tells qwen's limit on all hooks of one event from its other timers. Each hook has a limit of its own too. */
const ALL_HOOKS_LIMIT = 'Request timed out waiting for';

/** Lifts both limits from our hooks. */
export class HookTimers {
  private isStartingOurHook = false;
  private readonly lifted = new Set<'own' | 'all'>();

  /** `onHold` is called once both limits have been met. */
  constructor(private readonly onHold: () => void) {}

  /** Call as one of our hooks starts. qwen sets its limit in the same tick. */
  expectLimit(): void {
    this.isStartingOurHook = true;
    queueMicrotask(() => (this.isStartingOurHook = false));
  }

  wrap(original: typeof setTimeout): typeof setTimeout {
    const apply = (set: typeof setTimeout, self: unknown, args: unknown[]): unknown => {
      const [callback, ms, ...rest] = args;
      return Reflect.apply(
        set,
        self,
        ms === HOOK_LIMIT_MS && this.lifts(callback) ? [callback, NEVER_MS, ...rest] : args,
      );
    };
    return new Proxy(original, { apply });
  }

  private lifts(callback: unknown): boolean {
    const limit = String(callback).includes(ALL_HOOKS_LIMIT) ? 'all' : this.isStartingOurHook && 'own';
    if (!limit) return false;
    if (limit === 'own') this.isStartingOurHook = false;
    if (this.lifted.add(limit).size === 2) this.onHold();
    return true;
  }
}
