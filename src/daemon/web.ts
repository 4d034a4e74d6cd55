import type { Ledger } from '../bridge/ledger.ts';
import { Cards } from '../omnigent/cards.ts';
import { Runner } from '../omnigent/runner.ts';
import type { RemoteSession } from '../omnigent/sessions.ts';
import { StopFilter } from '../omnigent/stop-filter.ts';
import { describeCall } from '../qwen/describe.ts';
import { approvalsForCards } from '../session/asks.ts';
import { choicesFor, formOf } from '../session/questions.ts';
import type { Tmux } from '../tmux/tmux.ts';
import type { TerminalPanel } from '../wire/terminal.ts';
import type { Gate } from './gate/gate.ts';
import type { Log } from './log.ts';
import type { ServerSide } from './server-side.ts';
import type { Steering } from './steering.ts';
import { WebMessages } from './web-messages.ts';

interface WebParts {
  ledger: Ledger;
  remote: RemoteSession;
  server: ServerSide;
  steering: Steering;
  gate: Gate;
  tmux: Tmux;
  workspace: string;
  log: Log;
}

/** Connects the web's controls and cards to the session. */
export function connectWeb({ ledger, remote, server, steering, gate, tmux, workspace, log }: WebParts): {
  runner: Runner;
  cards: Cards;
} {
  const { state } = ledger;
  const stops = new StopFilter(() => {
    steering.withdrawWebMessages();
    // After a Stop the page waits for a status, also when there was nothing to stop.
    void steering.interrupt('web').then(() => server.announceStatus({ again: true }));
  });
  const cards = new Cards(remote, {
    describe({ tool, input, check_id }) {
      const { summary, detail } = describeCall(tool, input, workspace);
      const reason = state.asks.find((ask) => ask.check_id === check_id)?.reason;
      return { summary: reason ? `${summary}. ${reason}` : summary, detail };
    },
    answered(approval, { action, content }) {
      const form = formOf(approval);
      if (action === 'decline') stops.declined();
      steering.answer(approval.approval_id, {
        allowed: action === 'accept',
        by: 'web',
        choices: form && choicesFor(form, content ?? {}),
      });
    },
    failed: (error) => log.problem('showing a card', error),
  });
  let terminals: Promise<TerminalPanel> | undefined;
  const loadTerminals = async (): Promise<TerminalPanel> => {
    const { Terminals } = await import('../panels/terminal/terminals.ts');
    return new Terminals({ sessionId: remote.id, tmux, workspace, publish: (event) => runner.publish(event) });
  };
  const messages = new WebMessages(ledger, steering);
  const runner = new Runner(remote.id, {
    isRunning: () => state.turn !== null,
    async message(id, content) {
      const isRepeat = state.recentInputs.includes(id);
      const refusal = await messages.send(id, content);
      if (isRepeat) server.announceStatus({ again: true });
      return refusal;
    },
    interrupt: () => stops.interrupted(cards.count > 0 || state.asks.length > 0),
    declined: () => stops.declined(),
    policyAsks: (id, reason) => gate.cardShown(id, reason),
    stop: (reason) => steering.stop(reason),
    files: async (call) => (await import('../panels/files/routes.ts')).answerFiles(workspace, call),
    terminals: () => (terminals ??= loadTerminals()),
  });

  // Deferred, so that an approval that is asked and settled in one read never gets a card.
  const syncCards = () => setImmediate(() => cards.sync(approvalsForCards(state)));
  ledger.on('recorded', (events) => {
    if (events.some(({ type }) => type === 'approval_settled')) stops.sawCard();
    if (events.some((event) => event.type === 'policy_verdict' && event.verdict === 'deny' && event.by === 'web'))
      stops.declined();
    syncCards();
  });
  server.on('reconnect', () => {
    cards.parkAgain();
    gate.askAgain();
  });
  syncCards();
  return { runner, cards };
}
