import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { CLOSE_CODES } from '../../../wire/terminal.ts';
import { isForInputMethod } from '../gestures.ts';

const RETRY_MS = 1000;
/** xterm.js would send a plain Enter. */
const SHIFT_ENTER = '\x1b[13;2u';
const THEME = { background: '#14141a', foreground: '#e6e6ec' };

export interface ScreenState {
  link: 'connecting' | 'open' | 'closed';
  /** Why it closed for good. */
  reason?: string;
  /** The next key is sent with Ctrl. */
  holdsControl?: boolean;
}

/** A terminal in the page, joined to one of the session's through a socket that it opens again after a break. */
export class Screen {
  private readonly terminal = new Terminal({
    fontFamily: "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace",
    fontSize: innerWidth < 500 ? 12 : 13,
    theme: THEME,
    minimumContrastRatio: 4.5,
    screenReaderMode: !matchMedia('(pointer: coarse)').matches,
    scrollback: 5000,
  });
  private readonly resizes: ResizeObserver;
  private socket!: WebSocket;
  private retry: number | undefined;
  private state: ScreenState = { link: 'connecting' };

  constructor(
    box: HTMLElement,
    private readonly openSocket: () => WebSocket,
    private readonly onState: (state: ScreenState) => void,
  ) {
    const fit = new FitAddon();
    this.terminal.loadAddon(fit);
    this.terminal.open(box);
    this.terminal.onData((keys) => this.type(keys));
    this.terminal.onResize(() => this.sendSize());
    this.terminal.attachCustomKeyEventHandler((event) => !this.takesKey(event));
    if (this.terminal.options.screenReaderMode) this.typeInsertedText();
    this.connect();
    this.resizes = new ResizeObserver(() => fit.fit());
    this.resizes.observe(box);
    this.terminal.focus();
  }

  type(keys: string): void {
    const withControl =
      this.state.holdsControl && /^[@-~]$/.test(keys) && String.fromCharCode(keys.charCodeAt(0) & 0x1f);
    if (this.state.holdsControl) this.toggleControl();
    this.send(new TextEncoder().encode(withControl || keys));
  }

  /** `letter` is the last of the key's code, such as A for up. */
  pressArrow(letter: string): void {
    this.type(`\x1b${this.terminal.modes.applicationCursorKeysMode ? 'O' : '['}${letter}`);
  }

  toggleControl(): void {
    this.update({ holdsControl: !this.state.holdsControl });
    if (this.state.holdsControl) this.terminal.focus();
  }

  close(): void {
    clearTimeout(this.retry);
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.resizes.disconnect();
    this.terminal.dispose();
  }

  /** Returns whether xterm.js is to leave the key alone. */
  private takesKey(event: KeyboardEvent): boolean {
    const { type, key, shiftKey, isComposing } = event;
    // Outside a composition, what an input method makes of a key comes as inserted text.
    if (isForInputMethod(event)) return !isComposing && this.terminal.options.screenReaderMode === true;
    if (!shiftKey || (key !== 'Enter' && key !== 'Escape')) return false;
    event.preventDefault();
    if (type !== 'keydown') return true;
    if (key === 'Enter') this.type(SHIFT_ENTER);
    // The terminal takes Tab, so this is the keyboard's way out.
    else document.querySelector<HTMLElement>('.tabs [aria-current]')?.focus();
    return true;
  }

  /** In its mode for screen readers, xterm.js drops text that comes without a key, as from an emoji picker. */
  private typeInsertedText(): void {
    const field = this.terminal.textarea!;
    let isSentAsKey = false;
    this.terminal.onKey(() => (isSentAsKey = true));
    field.addEventListener('keyup', () => (isSentAsKey = false));
    field.addEventListener('input', (event) => {
      const { inputType, data } = event as InputEvent;
      if (inputType === 'insertText' && data && !isSentAsKey) this.terminal.input(data);
      isSentAsKey = false;
    });
  }

  private connect(): void {
    this.socket = Object.assign(this.openSocket(), { binaryType: 'arraybuffer' });
    this.socket.onopen = () => this.sendSize();
    this.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      if (this.state.link !== 'open') this.terminal.reset();
      this.update({ link: 'open' });
      this.terminal.write(new Uint8Array(data));
    };
    this.socket.onclose = ({ code, reason }) => {
      const isFinal = code === CLOSE_CODES.gone || code === CLOSE_CODES.refused;
      this.update({ link: isFinal ? 'closed' : 'connecting', reason });
      if (!isFinal) this.retry = setTimeout(() => this.connect(), RETRY_MS);
    };
  }

  private sendSize(): void {
    this.send(JSON.stringify({ type: 'resize', cols: this.terminal.cols, rows: this.terminal.rows }));
  }

  private send(data: string | Uint8Array<ArrayBuffer>): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(data);
  }

  private update(change: Partial<ScreenState>): void {
    const isNews = Object.entries(change).some(([name, value]) => this.state[name as keyof ScreenState] !== value);
    if (isNews) this.onState((this.state = { ...this.state, ...change }));
  }
}
