import type { Ledger } from '../../bridge/ledger.ts';
import { isCommand, withdraw } from '../../session/queue.ts';
import type { QueuedInput } from '../../session/state.ts';
import type { Tmux } from '../../tmux/tmux.ts';
import { awaitScreen, type Screen } from '../screen.ts';

/** A longer draft scrolls, so that only its end shows. */
const COMPOSER_ROWS = 10;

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
    private readonly tmux: Tmux,
  ) {}

  async send(input: QueuedInput): Promise<void> {
    const text = pasteable(input.text);
    const isAlone = ({ focus, draft, hasDraft }: Screen) =>
      focus === 'composer' && hasDraft && (shows(draft, text) || /^\[Pasted Content \d+ chars\]( #\d+)?$/.test(draft));
    this.isPasting = true;
    try {
      await this.tmux.paste(text);
      // Somebody may have typed, or entered shell mode, since the screen was last read.
      if (await awaitScreen(this.tmux, isAlone)) return await this.submit(isAlone);
      const reason = 'The terminal was in use as this was pasted, so it was not sent. It may be in the composer there.';
      if (this.ledger.state.queue.includes(input)) this.ledger.record([withdraw(input, reason)]);
    } finally {
      this.isPasting = false;
    }
  }

  /** The first Enter may only take a suggestion for a slash command. */
  private async submit(isAlone: (screen: Screen) => boolean): Promise<void> {
    for (let press = 0; press < 2; press++) {
      await this.tmux.press('Enter');
      if (await awaitScreen(this.tmux, (screen) => !isAlone(screen))) return;
    }
  }
}
