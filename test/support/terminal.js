import { execa } from 'execa';
import { until } from './wait.js';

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
    async sees(pattern) {
      let screen;
      const matches = async () => {
        screen = await self.screen();
        return typeof pattern === 'string' ? screen.includes(pattern) : pattern.test(screen);
      };
      await until(matches).catch(() => Promise.reject(new Error(`The screen never showed ${pattern}:\n${screen}`)));
      return screen;
    },
    /** Types a line into qwen's composer. Enter follows once it shows, or qwen would take both for a paste. */
    async submit(text) {
      // A qwen that is still starting drops keys.
      await self.sees(/^[>*!] /m);
      await self.type(text);
      await self.sees(new RegExp(`^[>*!] ${text.slice(0, 30).replaceAll(/\W/g, '\\$&')}`, 'm'));
      await self.press('Enter');
    },
  };
  return self;
}
