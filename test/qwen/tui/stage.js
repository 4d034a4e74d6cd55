import { Tui } from '../../../src/qwen/tui/tui.ts';
import { capturedLines } from '../../captures/index.js';
import { advance } from '../../core/given.js';

export function captured(name) {
  const [title, ...lines] = capturedLines(`screens/${name}.txt`);
  return { title, lines };
}

export const busy = (screen) => ({ ...screen, title: captured('busy').title });

/** tmux can capture qwen's screen halfway through a redraw. */
export function halfDrawn(name) {
  const { title, lines } = captured(name);
  return {
    title,
    lines: lines.slice(
      0,
      lines.findIndex((line) => line.startsWith('─')),
    ),
  };
}

/**
 * A session in `state`, whose qwen shows `screens` one after another and stays on the last. A test may set
 * `screens` and `pulse`, and read the keys that were `pressed` and the events that were `recorded`.
 */
export function stage(state, ...screens) {
  const self = { screens, pulse: 'resting', pressed: [], recorded: [] };
  const tmux = {
    capture: async () => (self.screens.length > 1 ? self.screens.shift() : self.screens[0]),
    isAttached: async () => false,
    press: async (...keys) => (self.pressed.push(keys), self.onPress?.()),
  };
  const record = (events) => (self.recorded.push(...events), advance(state, events));
  return Object.assign(self, { state, ledger: { state, record }, tui: new Tui(tmux, async () => self.pulse) });
}

/** Calls `step` twice a second for that many seconds of a mocked `Date`. */
export async function forSeconds(t, seconds, step) {
  for (let count = 0; count < 2 * seconds; count++) {
    await step();
    t.mock.timers.tick(500);
  }
}
