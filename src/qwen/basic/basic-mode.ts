import { homedir } from 'node:os';
import { join } from 'node:path';
import { required } from '../../bridge/bridge.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { Compatibility } from '../../bridge/records.ts';
import { observe } from '../../core/turn/observe.ts';
import { commandInFlight } from '../../core/queue/queue.ts';
import type { Observation } from '../../core/turn/observations.ts';
import { hasFixedHome } from '../dialects/known.ts';
import { recordingPath } from '../history/chats.ts';
import { Paster, shows } from '../input/paster.ts';
import { composerOf, idleComposerOf, type Composer, type Screen } from '../tui/screen/screen.ts';
import type { Tui } from '../tui/tui.ts';
import { ChatFinder } from './chat-finder.ts';

const LOOK_EVERY_MS = 200;
const IDLE_LOOK_EVERY_MS = 1000;
/** How long qwen must look idle once its last reply is recorded. */
const SETTLED_AFTER_MS = 300;
/** Otherwise. It also keeps our Ctrl+C more than a second from a Stop's, as such a pair quits qwen. */
const OVER_AFTER_MS = 2000;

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
    private readonly tui: Tui,
    private readonly compatibility: Compatibility,
  ) {
    this.paster = new Paster(ledger, tui);
    this.chats = new ChatFinder(ledger, tui);
    ledger.on('recorded', (events) => {
      for (const event of events) if (event.type === 'user_message') this.prompt = event.text;
    });
  }

  /** With no hook to announce a prompt, its record does. */
  readonly amend = (seen: Observation): Observation =>
    seen.kind === 'recorded_prompt' && seen.how === 'plain' ? { kind: 'prompt', text: seen.text } : seen;

  readonly stopKeys = (screen: Screen): string[] => {
    this.draftAtStop ??= composerOf(screen)?.draft ?? '';
    return ['C-c'];
  };

  /** Returns how soon to call again. */
  async follow(): Promise<number> {
    const { state } = this.ledger;
    if (state.ready && !state.turn) await this.chats.follow();
    if (state.ready && !state.turn && !commandInFlight(state)) return IDLE_LOOK_EVERY_MS;

    const { seq } = state;
    const screen = await this.tui.look();
    const resting = idleComposerOf(screen);
    if (!state.ready) {
      if (screen.kind === 'composer') this.announce();
    } else if (!resting || this.paster.isPasting || state.seq !== seq || this.quiet.seq !== seq) {
      this.quiet = { seq, since: Date.now() };
    } else {
      const isSettled = state.turn?.stage === 'replied' && this.draftAtStop === undefined;
      if (Date.now() - this.quiet.since >= (isSettled ? SETTLED_AFTER_MS : OVER_AFTER_MS)) await this.finish(resting);
    }
    return LOOK_EVERY_MS;
  }

  private announce(): void {
    const { state, bridge } = this.ledger;
    const { version, basic = '' } = this.compatibility;
    const base = hasFixedHome(version) ? join(homedir(), '.qwen') : undefined;
    const recording = recordingPath(required(bridge.session).workspace, state.chat.id, process.env, base);
    this.ledger.record([
      { type: 'chat', cause: 'start', chat_id: state.chat.id, recording, qwen_pid: 0 },
      { type: 'notice', code: 'basic_mode', title: 'Basic mode', text: basic },
    ]);
  }

  private async finish(composer: Composer): Promise<void> {
    const { state } = this.ledger;
    const id = state.turn?.id;
    await this.tidyAfterStop(composer);
    if (state.turn?.id !== id) return;
    if (state.turn?.stage === 'errored') this.ledger.record([{ type: 'turn_ending', outcome: 'failed' }]);
    this.ledger.record(observe(state, { kind: 'idle' }, Date.now()));
  }

  /** qwen puts the stopped prompt in place of the draft, where it would hold up every later message. */
  private async tidyAfterStop({ draft, hasDraft }: Composer): Promise<void> {
    const typed = this.draftAtStop;
    this.draftAtStop = undefined;
    if (typed === undefined || draft === typed || (hasDraft && !shows(draft, this.prompt))) return;
    await this.tui.withKeyboard(async (keyboard) => {
      if (hasDraft) await keyboard.press('C-c');
      if ((await this.tui.until((now) => !composerOf(now)?.hasDraft)) && typed) {
        await keyboard.paste(typed);
        await this.tui.until((now) => composerOf(now)?.hasDraft);
      }
    });
  }
}
