import type { Size } from '../../tmux/tmux.ts';
import { fold, type Row } from './fold.ts';
import type { Pane, PaneState } from './pane.ts';
import { PLAIN, STYLE } from './styles.ts';

const CSI = '\x1b[';
/** No wrapping at the edge, line drawing on a shift, and pastes in brackets, so that they can be told from keys. */
const SET_UP = `${CSI}?7l\x1b)0${CSI}?2004h`;
const MAX_SCROLLBACK_LINES = 1000;

const mode = (number: number, isOn: unknown) => `${CSI}?${number}${isOn ? 'h' : 'l'}`;

/**
 * Draws a pane on a page from tmux's picture of it. The program's own output never reaches the page,
 * so neither do its queries, a flood costs one screen a frame, and any frame can be left out.
 */
export class Painter {
  private shown: Row[] = [];
  private drawn: string[] = [];
  private layout = '';
  private modes = '';
  private cursor = '';
  private picture = '';
  /** How many rows the view is above the bottom of the screen, and can be. */
  private lift = 0;
  private mostLift = 0;
  private history = 0;
  /** The part of the pane's history that is in the page's scrollback, and the rows of its screen after that. */
  private scrolled = { history: 0, overflow: '' };

  constructor(
    private readonly pane: Pane,
    private readonly takesInput: boolean,
  ) {}

  /** Where a cell of the page lies in the pane. Both count from 0. */
  placeOf(column: number, row: number): { x: number; y: number } {
    const { x, y, indent } = this.shown[row] ?? { x: 0, y: (this.shown.at(-1)?.y ?? 0) + 1, indent: 0 };
    return { x: x + Math.max(column - indent, 0), y };
  }

  /** Moves the view over a full-screen program that is taller than the page. False if it is at that end already. */
  pan(rowsUp: number): boolean {
    const before = this.lift;
    this.lift = Math.min(Math.max(before + rowsUp, 0), this.mostLift);
    return this.lift !== before;
  }

  /** What brings the page up to date, which is nothing if it is. */
  async nextFrame(page: Size): Promise<string> {
    const state = await this.pane.state();
    const lines = await this.pane.lines(0, state.rows);
    const picture = JSON.stringify([state, page, lines, this.lift]);
    if (picture === this.picture && this.scrolled.history === historyOf(state)) return '';
    this.picture = picture;

    const rows = rowsOf(withoutBlankEnd(lines, state), state, page);
    const excess = Math.max(0, rows.length - page.rows);
    this.mostLift = state.isAlternate ? excess : 0;
    this.lift = Math.min(this.lift, this.mostLift);
    this.shown = rows.slice(excess - this.lift).slice(0, page.rows);
    const cleared = this.startOver(state, page) + (await this.scrollback(state, page, rows.slice(0, excess)));
    const frame = cleared + this.changedRows(page) + this.changedModes(state);
    const cursor = this.cursorOf(state);
    if (!frame && cursor === this.cursor) return '';
    this.cursor = cursor;
    return frame + cursor;
  }

  private changedRows(page: Size): string {
    const before = this.drawn;
    this.drawn = Array.from({ length: page.rows }, (_, row) => this.shown[row]?.text ?? '');
    return this.drawn
      .map((text, row) => (text === (before[row] ?? '') ? '' : `${CSI}${row + 1}H${CSI}2K${text}${PLAIN}`))
      .join('');
  }

  /** A change of size moves every line, on the page or in tmux's history. */
  private startOver(state: PaneState, page: Size): string {
    const layout = [state.columns, state.rows, state.isAlternate, page.columns, page.rows].join();
    if (layout === this.layout) return '';
    this.layout = layout;
    this.drawn = [];
    this.scrolled = { history: 0, overflow: '' };
    return `${SET_UP}${mode(1047, state.isAlternate)}${CSI}2J${CSI}3J`;
  }

  /** Fills the page's own scrollback, so that scrolling and selecting there disturb nobody else. */
  private async scrollback(state: PaneState, page: Size, rows: Row[]): Promise<string> {
    const history = historyOf(state);
    const isFlooding = history !== this.history;
    this.history = history;
    if (isFlooding || state.isAlternate) return '';
    const overflow = rows.map(({ text }) => `${text}${PLAIN}\r\n`).join('');
    const added = history - this.scrolled.history;
    if (added === 0 && overflow === this.scrolled.overflow) return '';

    const canAppend = added >= 0 && added <= MAX_SCROLLBACK_LINES && !this.scrolled.overflow;
    const lines = await this.pane.lines(-(canAppend ? added : Math.min(history, MAX_SCROLLBACK_LINES)), 0);
    const text = rowsOf(lines, state, page).map((row) => `${row.text}${PLAIN}\r\n`);
    this.scrolled = { history, overflow };
    this.drawn = [];
    return `${canAppend ? '' : `${CSI}3J`}${CSI}H${CSI}2J${text.join('')}${overflow}${'\n'.repeat(page.rows - 1)}`;
  }

  /** Never repeated, as the page drops its selection whenever the mouse is switched on. */
  private changedModes({ hasCursorKeys, mouseMode }: PaneState): string {
    const before = this.modes;
    const mouse = this.takesInput && mouseMode ? mode(1006, true) + mode(mouseMode, true) : mode(1000, false);
    this.modes = mouse + mode(1, hasCursorKeys);
    return this.modes === before ? '' : this.modes;
  }

  private cursorOf({ cursorX, cursorY, showsCursor }: PaneState): string {
    const index = this.shown.findLastIndex(({ x, y }) => y === cursorY && x <= cursorX);
    const row = this.shown[index];
    if (!row) return mode(25, false);
    return `${CSI}${index + 1};${row.indent + cursorX - row.x + 1}H${mode(25, showsCursor)}`;
  }
}

const historyOf = (state: PaneState) => (state.isAlternate ? 0 : state.history);

function withoutBlankEnd(lines: string[], { cursorY }: PaneState): string[] {
  const last = lines.findLastIndex((line) => line.replaceAll(STYLE, '').trim());
  return lines.slice(0, Math.max(last, cursorY) + 1);
}

function rowsOf(lines: string[], pane: Size, page: Size): Row[] {
  return lines.flatMap((text, y) =>
    pane.columns > page.columns ? fold(text, y, page.columns) : { text, x: 0, y, indent: 0 },
  );
}
