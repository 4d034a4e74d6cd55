import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { SUGGESTION } from './side-calls.js';
import { until } from './wait.js';

/** It shows qwen's placeholder, or a follow-up suggestion. */
export const EMPTY_COMPOSER = new RegExp(`^> (  \\S|${SUGGESTION} *$)`, 'm');

/** The same, on a screen that is folded or drawn in a page. */
export const COMPOSER_WORDS = new RegExp(`Type your message|${SUGGESTION}`);

/** qwen ignores Enter for the instant in which it looks for completions of the argument. */
const COMMAND_WITH_ARGUMENT = /^\/\S+ /;
const LOST_AFTER_MS = 15_000;
/** Lighter than execa, which counts in waits that read the screen many times a second. */
const run = promisify(execFile);

/** tmux's arguments that start a session with no terminal. tmux 3.2 needs to be told the size twice. */
export function sessionArgs(name, { columns, rows }, command) {
  const size = ['-x', String(columns), '-y', String(rows)];
  const resize = [';', 'resize-window', ...size, ';', 'set', '-wu', 'window-size'];
  return ['new-session', '-d', '-s', name, ...size, ...command, ...resize];
}

/** qwen's main branch has a margin before the composer. Without it, one pattern tells that from the transcript on both. */
function withComposerAtEdge(screen) {
  return screen.replace(/^ {2}─{9}.*\n {2}[>*!](?: .*)?\n(?:.*\n)*? {2}─{9}/gm, (box) => box.replaceAll(/^ {2}/gm, ''));
}

/** Types into, and reads, the one pane of the tmux server at `socket`. */
export function pane(socket) {
  const tmux = async (...args) => (await run('tmux', ['-u', '-S', socket, ...args])).stdout.replace(/\n$/, '');
  const self = {
    socket,
    tmux,
    screen: async () => withComposerAtEdge(await tmux('capture-pane', '-p', '-J')),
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
      await until(matches, options).catch((cause) =>
        Promise.reject(new Error(`The screen never showed ${pattern}:\n${screen}`, { cause })),
      );
      return screen;
    },
    /** Takes the latest turn back, and leaves the composer empty. */
    async rewind() {
      // Two presses count as a pair only within a moment of each other, which a busy machine can miss.
      const isOpen = async () => (await self.screen()).includes('Rewind Conversation');
      await until(async () => (await isOpen()) || void (await self.press('Escape')), { everyMs: 400 });
      await self.press('Enter');
      await self.sees(/conversation only/i);
      await self.press('Enter');
      // qwen puts the prompt back into the composer.
      await until(async () => !/conversation only/i.test(await self.screen()));
      await self.sees(/^[>*] \S/m);
      await self.press('C-u');
    },
    /**
     * Types a line into qwen's composer. Enter follows once it shows, or qwen would take both for a paste.
     * A line that is lost is reported, also in the runner's summary. A second loss fails.
     */
    async submit(text) {
      const typed = new RegExp(`^[>*!] ${text.slice(0, 30).replaceAll(/\W/g, '\\$&')}`, 'm');
      await self.sees(/^[>*!] /m);
      await self.type(text);
      await self.sees(typed, { timeoutMs: LOST_AFTER_MS }).catch(async (error) => {
        // Plain qwen 0.24.4 too can drop the keys that come just after it first draws its composer.
        console.error(`⚠ Lost keys: ${JSON.stringify(text)} did not show, and is typed once more.\n${error.stack}`);
        await self.press('C-u');
        await self.type(text);
        await self.sees(typed);
      });
      await self.press('Enter');
      if (!COMMAND_WITH_ARGUMENT.test(text)) return;
      const isTaken = async () => !typed.test(await self.screen());
      await until(isTaken, { timeoutMs: LOST_AFTER_MS }).catch(() => self.press('Enter'));
    },
  };
  return self;
}
