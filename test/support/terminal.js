import { execa } from 'execa';
import { until } from './wait.js';

const DROPPED_AFTER_MS = 15_000;

/** Types into, and reads, the one pane of the tmux server at `socket`. */
export function pane(socket) {
  const tmux = async (...args) => (await execa('tmux', ['-u', '-S', socket, ...args])).stdout;
  const self = {
    socket,
    tmux,
    screen: () => tmux('capture-pane', '-p', '-J'),
    format: (format) => tmux('display', '-p', format),
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    paste: (text) => tmux('set-buffer', '--', text, ';', 'paste-buffer', '-p'),
    async sees(pattern, options) {
      let screen;
      const matches = async () => {
        screen = await self.screen();
        return typeof pattern === 'string' ? screen.includes(pattern) : pattern.test(screen);
      };
      await until(matches, options).catch(() =>
        Promise.reject(new Error(`The screen never showed ${pattern}:\n${screen}`)),
      );
      return screen;
    },
    /** Types a line into qwen's composer. Enter follows once it shows, or qwen would take both for a paste. */
    async submit(text) {
      const typed = new RegExp(`^[>*!] ${text.slice(0, 30).replaceAll(/\W/g, '\\$&')}`, 'm');
      await self.sees(/^[>*!] /m);
      await self.type(text);
      // Plain qwen 0.24.4 too can drop the keys that come just after it first draws its composer.
      await self.sees(typed, { timeoutMs: DROPPED_AFTER_MS }).catch(async () => {
        await self.press('C-u');
        await self.type(text);
        await self.sees(typed);
      });
      await self.press('Enter');
    },
  };
  return self;
}
