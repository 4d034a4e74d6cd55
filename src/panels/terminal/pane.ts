import { randomUUID } from 'node:crypto';
import type { ControlClient } from '../../tmux/control.ts';
import { TYPED_AT, type Size } from '../../tmux/tmux.ts';
import { selfContained } from './styles.ts';

const FORMATS = {
  columns: '#{pane_width}',
  rows: '#{pane_height}',
  history: '#{history_size}',
  cursorX: '#{cursor_x}',
  cursorY: '#{cursor_y}',
  showsCursor: '#{cursor_flag}',
  isAlternate: '#{alternate_on}',
  hasCursorKeys: '#{keypad_cursor_flag}',
  /** The terminal mode that reports what the program wants of the mouse, or 0. */
  mouseMode: '#{?mouse_sgr_flag,#{?mouse_all_flag,1003,#{?mouse_button_flag,1002,#{?mouse_standard_flag,1000,0}}},0}',
};
export type PaneState = Record<keyof typeof FORMATS, number>;

const KEYS_A_COMMAND = 256;

/** One tmux pane, as a viewer reads and types into it. */
export class Pane {
  constructor(
    private readonly client: ControlClient,
    private readonly target: string,
  ) {}

  async state(): Promise<PaneState> {
    const [line = ''] = await this.run('display', '-p', Object.values(FORMATS).join(' '));
    const values = line.split(' ');
    // For a target that is gone, display prints empty fields and does not fail.
    if (!values[0]) throw new Error('The pane is gone.');
    return Object.fromEntries(Object.keys(FORMATS).map((name, index) => [name, Number(values[index])])) as PaneState;
  }

  /** The styled lines from `start` to before `end`. The screen begins at 0, and its history lies below that. */
  async lines(start: number, end: number): Promise<string[]> {
    if (start >= end) return [];
    return selfContained(await this.run('capture-pane', '-peN', '-S', String(start), '-E', String(end - 1)));
  }

  /** The bytes go to the program as they are, past tmux's key bindings. */
  async type(keys: Buffer): Promise<void> {
    const sent = this.prepareForInput();
    for (let start = 0; start < keys.length; start += KEYS_A_COMMAND) {
      const hex = [...keys.subarray(start, start + KEYS_A_COMMAND)].map((byte) => byte.toString(16));
      sent.push(this.run('send-keys', '-H', ...hex));
    }
    await Promise.all(sent);
  }

  /** tmux brackets the text if the program has asked for that. */
  async paste(text: Buffer): Promise<void> {
    const buffer = ['-b', randomUUID()];
    await Promise.all([
      ...this.prepareForInput(),
      this.client.run('set-buffer', ...buffer, '--', text),
      this.run('paste-buffer', '-dp', ...buffer),
    ]);
  }

  /** tmux takes it only while no terminal is attached. */
  async offerSize({ columns, rows }: Size): Promise<void> {
    await this.client.run('refresh-client', '-C', `${columns},${rows}`);
  }

  /** Copy mode would take the keys for its own bindings. */
  private prepareForInput(): Promise<unknown>[] {
    return [this.run('copy-mode', '-q'), this.client.run('set', '-g', TYPED_AT, String(Date.now()))];
  }

  private run(command: string, ...words: string[]): Promise<string[]> {
    return this.client.run(command, '-t', this.target, ...words);
  }
}
