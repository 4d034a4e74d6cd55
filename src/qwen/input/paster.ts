import type { Ledger } from '../../bridge/ledger.ts';
import { isCommand, withdraw } from '../../core/queue/queue.ts';
import type { QueuedInput } from '../../core/state.ts';
import type { Screen } from '../tui/screen/screen.ts';
import type { Keyboard, Tui } from '../tui/tui.ts';

/** A longer draft scrolls, so that only its end shows. */
const COMPOSER_ROWS = 10;
const FOLDED_PASTE = /^\[Pasted Content \d+ chars\]( #\d+)?$/;

/** The composer wraps lines, and puts an @ before a pasted path. */
const squashed = (text: string) => text.replaceAll(/[\s@\p{Cc}\p{Cf}\p{M}]/gu, '');

/** Whether the composer holds `text` and nothing else. */
export function shows(draft: string, text: string): boolean {
  const isScrolled = draft.split('\n').length >= COMPOSER_ROWS;
  return isScrolled ? squashed(text).endsWith(squashed(draft)) : squashed(draft) === squashed(text);
}

/** `text` in a form that the composer takes as words, and sends at Enter. */
function pasteable(text: string): string {
  // An escape character could end the paste, and have the rest read as keys. qwen drops tabs.
  const plain = text
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll('\t', '    ')
    .replaceAll(/[^\P{Cc}\n]/gu, '')
    .trim();
  // A leading ! or ? is a shortcut. After a backslash or an @path, Enter would edit the draft.
  return isCommand(plain) ? plain : `${/^[!?]/.test(plain) ? ' ' : ''}${plain} `;
}

/** Sends a message as a person would: a paste into the empty composer, then Enter. */
export class Paster {
  isPasting = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
  ) {}

  async send(input: QueuedInput): Promise<void> {
    this.isPasting = true;
    try {
      const isSent = await this.tui.withKeyboard((keyboard) => this.submit(keyboard, pasteable(input.text)));
      const reason = 'The terminal was in use as this was pasted, so it was not sent. It may be in the composer there.';
      if (!isSent && this.ledger.state.queue.includes(input)) this.ledger.record([withdraw(input, reason)]);
    } finally {
      this.isPasting = false;
    }
  }

  /** Resolves to whether Enter was pressed on `text`. */
  private async submit(keyboard: Keyboard, text: string): Promise<boolean> {
    const isAlone = (screen: Screen) =>
      screen.kind === 'composer' && screen.hasDraft && (shows(screen.draft, text) || FOLDED_PASTE.test(screen.draft));
    await keyboard.paste(text);
    // Somebody may have typed, or entered shell mode, since the screen was last read.
    if (!(await this.tui.until(isAlone))) return false;
    // The first Enter may only take a suggestion for a slash command.
    for (let press = 0; press < 2; press++) {
      await keyboard.press('Enter');
      if (await this.tui.until((screen) => !isAlone(screen))) break;
    }
    return true;
  }
}
