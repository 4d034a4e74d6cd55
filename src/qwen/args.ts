import { Failure } from '../base/failure.ts';

const OWNED = 'omni-qwen sets it itself';
const HEADLESS = 'it runs qwen without its terminal interface';
const UNGATED = 'it turns off the hooks that omni-qwen depends on';
const UNTESTED = 'omni-qwen is not tested with it';
const OWN_CHAT = 'omni-qwen chooses the chat, with its own --resume and --continue';

/** Options that would break the bridge, and why. */
const REFUSED: Record<string, string> = {
  'json-file': OWNED,
  'json-fd': OWNED,
  'input-file': OWNED,
  acp: HEADLESS,
  'experimental-acp': HEADLESS,
  prompt: HEADLESS,
  'input-format': HEADLESS,
  'output-format': HEADLESS,
  'json-schema': HEADLESS,
  bare: UNGATED,
  'safe-mode': UNGATED,
  sandbox: UNTESTED,
  worktree: UNTESTED,
  resume: OWN_CHAT,
  continue: OWN_CHAT,
  'session-id': OWN_CHAT,
  'fork-session': OWN_CHAT,
};

const LETTERS: Record<string, string> = {
  c: 'continue',
  d: 'debug',
  i: 'prompt-interactive',
  m: 'model',
  o: 'output-format',
  p: 'prompt',
  r: 'resume',
  s: 'sandbox',
  y: 'yolo',
};

/** Options that take no value, so that a word after one is a prompt. */
const SWITCHES = ['yolo', 'debug', 'insecure', 'screen-reader', 'openai-logging', 'experimental-lsp', 'chat-recording'];

/** Common options that take one value, so that a second word after one is a prompt. */
const SINGLES = ['model', 'approval-mode', 'auth-type', 'openai-api-key', 'openai-base-url', 'prompt-interactive'];

interface QwenOption {
  /** Long names without dashes; several for a cluster such as -yd. */
  names: string[];
  value: string | undefined;
  words: string[];
}

function namesOf(flag: string): string[] {
  if (!flag.startsWith('--'))
    return [...(/^-([a-z]*)/i.exec(flag)?.[1] ?? '')].map((letter) => LETTERS[letter] ?? letter);
  return [flag.slice(2).replaceAll(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)];
}

/** Each option with the words that follow it, as qwen's parser groups them. */
function optionsOf(args: string[]): QwenOption[] {
  const options: QwenOption[] = [];
  for (const word of args) {
    const last = options.at(-1);
    const isOption = /^--?[a-z][\w.-]*(=|$)|^--$/i.test(word) && last?.words[0] !== '--';
    if (isOption || !last) {
      const [flag = '', value] = word.split(/=(.*)/s);
      options.push({ names: isOption ? namesOf(flag) : [], value, words: [word] });
    } else {
      last.value ??= word;
      last.words.push(word);
    }
  }
  return options;
}

export function checkQwenArgs(args: string[]): void {
  for (const { names, value, words } of optionsOf(args)) {
    const stopsRecording =
      names.includes('no-chat-recording') || (names.includes('chat-recording') && (value ?? 'true') !== 'true');
    const isOff = value === 'false' && names.every((name) => ['bare', 'safe-mode', 'sandbox'].includes(name));
    const reason = stopsRecording
      ? 'the transcript comes from the recording'
      : names.map((name) => REFUSED[name]).find(Boolean);
    if (reason && !isOff) {
      throw new Failure(
        'usage',
        `${words[0]?.split('=')[0]} cannot be passed to qwen: ${reason}.`,
        'Leave it out, or run plain qwen.',
      );
    }
  }
}

/** A word that qwen would take as a prompt to answer without its terminal interface. */
export function strayWord(args: string[]): string | undefined {
  return optionsOf(args).flatMap(surplusWords)[0];
}

function surplusWords({ names, words }: QwenOption): string[] {
  const [first = '', ...rest] = words;
  if (names.length === 0 && !first.startsWith('-')) return words;
  if (names.every((name) => SWITCHES.includes(name))) return rest.filter((word) => word !== 'true' && word !== 'false');
  if (!SINGLES.includes(names.at(-1) ?? '')) return [];
  // A word with a dash may be an option in a form that only qwen knows, such as -mname.
  const surplus = first.includes('=') ? rest : rest.slice(1);
  return surplus[0]?.startsWith('-') ? [] : surplus;
}

function holdsSecret({ names, words }: QwenOption): boolean {
  const text = words.join(' ');
  return (
    names.some((name) => /key|token|secret|password/.test(name)) ||
    /:\/\/[^/\s]*@/.test(text) ||
    (names.includes('mcp-config') && /"(env|headers|oauth)"/.test(text))
  );
}

/** What a resume may repeat: no secret, and no first prompt. */
export function storableArgs(args: string[]): { kept: string[]; withheld: string[] } {
  const options = optionsOf(args).filter(({ names }) => names.length > 0 && !names.includes('prompt-interactive'));
  // A secret that starts with a dash looks like the next option.
  const followsSecret = (index: number) =>
    options
      .slice(0, index)
      .slice(-1)
      .some((last) => holdsSecret(last) && last.value === undefined);
  return {
    kept: options
      .filter((option, index) => !holdsSecret(option) && !followsSecret(index))
      .flatMap(({ words }) => words),
    withheld: options.filter(holdsSecret).map(({ names }) => `--${names[0]}`),
  };
}

/** What a relaunch within a session repeats. The approval mode may have been changed since, and is given anew. */
export function relaunchArgs(args: string[]): string[] {
  const isSpent = (name: string) => ['prompt-interactive', 'yolo', 'approval-mode', ''].includes(name);
  return optionsOf(args).flatMap(({ names, words }) => (names.length === 0 || names.some(isSpent) ? [] : words));
}
