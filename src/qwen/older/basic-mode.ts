import { homedir } from 'node:os';
import { join } from 'node:path';
import { isOlder } from '../../base/text.ts';
import { required } from '../../bridge/bridge.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { QwenLevel } from '../../bridge/records.ts';
import { observe } from '../../session/observe.ts';
import { commandInFlight } from '../../session/queue.ts';
import type { Tmux } from '../../tmux/tmux.ts';
import type { Adapter } from '../adapter.ts';
import { recordingPath } from '../chats.ts';
import { FLAGS_SINCE } from '../level.ts';
import { QwenProcess } from '../process.ts';
import { awaitScreen, readScreen, type Screen } from '../screen.ts';
import { oldAdapter } from './amend.ts';
import { ChatFinder } from './chat-finder.ts';
import { Paster, shows } from './paster.ts';

const LOOK_EVERY_MS = 200;
const IDLE_LOOK_EVERY_MS = 1000;
/** How long qwen must look idle once its last reply is recorded. */
const SETTLED_AFTER_MS = 300;
/** Otherwise. It also keeps our Ctrl+C more than a second from a Stop's, as such a pair quits qwen. */
const OVER_AFTER_MS = 2000;

export function basicAdapter(ledger: Ledger, level: QwenLevel): Adapter {
  const old = oldAdapter(ledger);
  const basic = new BasicMode(ledger, new QwenProcess(ledger.bridge).tmux, level);
  return {
    basic,
    stopKeys: basic.stopKeys,
    amend: (seen) =>
      seen.kind === 'recorded_prompt' && seen.how === 'plain' ? { kind: 'prompt', text: seen.text } : old.amend?.(seen),
  };
}

/** For a qwen without hooks: tells from its screen when it is ready and when a turn is over. */
export class BasicMode {
  readonly paster: Paster;
  private readonly chats: ChatFinder;
  private quiet = { seq: 0, since: 0 };
  private prompt = '';
  /** What a person had typed when a remote Stop pressed its key. */
  private draftAtStop: string | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly tmux: Tmux,
    private readonly level: QwenLevel,
  ) {
    this.paster = new Paster(ledger, tmux);
    this.chats = new ChatFinder(ledger, tmux);
    ledger.on('recorded', (events) => {
      for (const event of events) if (event.type === 'user_message') this.prompt = event.text;
    });
  }

  readonly stopKeys = ({ draft }: Screen): string[] => {
    this.draftAtStop ??= draft;
    return ['C-c'];
  };

  /** Returns how soon to call again. */
  async follow(): Promise<number> {
    const { state } = this.ledger;
    if (state.ready && !state.turn) await this.chats.follow();
    if (state.ready && !state.turn && !commandInFlight(state)) return IDLE_LOOK_EVERY_MS;

    const { seq } = state;
    const screen = readScreen(await this.tmux.capture());
    const isAtRest = (screen.focus === 'composer' || screen.focus === 'shell') && !screen.busy;
    if (!state.ready) {
      if (screen.focus === 'composer') this.announce();
    } else if (!isAtRest || this.paster.isPasting || state.seq !== seq || this.quiet.seq !== seq) {
      this.quiet = { seq, since: Date.now() };
    } else {
      const isSettled = state.turn?.stage === 'replied' && this.draftAtStop === undefined;
      if (Date.now() - this.quiet.since >= (isSettled ? SETTLED_AFTER_MS : OVER_AFTER_MS)) await this.finish(screen);
    }
    return LOOK_EVERY_MS;
  }

  private announce(): void {
    const { state, bridge } = this.ledger;
    const { version = '', basic = '' } = this.level;
    // A qwen that old lets nothing move its recordings.
    const base = isOlder(version, FLAGS_SINCE) ? join(homedir(), '.qwen') : undefined;
    const recording = recordingPath(required(bridge.session).workspace, state.chat.id, base);
    this.ledger.record([
      { type: 'chat', cause: 'start', chat_id: state.chat.id, recording, qwen_pid: 0 },
      { type: 'notice', code: 'basic_mode', title: 'Basic mode', text: basic },
    ]);
  }

  private async finish(screen: Screen): Promise<void> {
    const { state } = this.ledger;
    const id = state.turn?.id;
    await this.tidyAfterStop(screen);
    if (state.turn?.id !== id) return;
    if (state.turn?.stage === 'errored') this.ledger.record([{ type: 'turn_ending', outcome: 'failed' }]);
    this.ledger.record(observe(state, { kind: 'idle' }, Date.now()));
  }

  /** qwen puts the stopped prompt in place of the draft, where it would hold up every later message. */
  private async tidyAfterStop({ draft, hasDraft }: Screen): Promise<void> {
    const typed = this.draftAtStop;
    this.draftAtStop = undefined;
    if (typed === undefined || draft === typed || (hasDraft && !shows(draft, this.prompt))) return;
    if (hasDraft) await this.tmux.press('C-c');
    if ((await awaitScreen(this.tmux, (now) => !now.hasDraft)) && typed) {
      await this.tmux.paste(typed);
      await awaitScreen(this.tmux, (now) => now.hasDraft);
    }
  }
}
