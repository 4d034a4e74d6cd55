import type { Ledger } from '../bridge/ledger.ts';
import { Cards } from '../omnigent/cards.ts';
import { Runner } from '../omnigent/runner.ts';
import type { RemoteSession } from '../omnigent/sessions.ts';
import { StopFilter } from '../omnigent/stop-filter.ts';
import { describeCall } from '../qwen/describe.ts';
import { unanswered } from '../session/approvals.ts';
import type { Log } from './log.ts';
import type { ServerSide } from './server-side.ts';
import type { Steering } from './steering.ts';

interface WebParts {
  ledger: Ledger;
  remote: RemoteSession;
  server: ServerSide;
  steering: Steering;
  workspace: string;
  log: Log;
}

/** Connects the web's controls and cards to the session. */
export function connectWeb({ ledger, remote, server, steering, workspace, log }: WebParts): {
  runner: Runner;
  cards: Cards;
} {
  const { state } = ledger;
  const stops = new StopFilter(() => {
    steering.withdrawWebMessages();
    // After a Stop the page waits for a status, also when there was nothing to stop.
    void steering.interrupt().then(() => server.announceStatus({ again: true }));
  });
  const cards = new Cards(remote, {
    describe: ({ tool, input }) => describeCall(tool, input, workspace),
    answered({ approval_id }, { action }) {
      if (action === 'decline') stops.declined();
      steering.answer(approval_id, { allowed: action === 'accept', by: 'web' });
    },
    failed: (error) => log.problem('showing a card', error),
  });
  const runner = new Runner(remote.id, {
    isRunning: () => state.turn !== null,
    message(id, text) {
      const isRepeat = state.recentInputs.includes(id);
      const refusal = steering.send(id, text, 'web');
      if (isRepeat) server.announceStatus({ again: true });
      return refusal;
    },
    interrupt: () => stops.interrupted(cards.count > 0),
    declined: () => stops.declined(),
    stop: (reason) => steering.stop(reason),
  });

  // Deferred, so that an approval that is asked and settled in one read never gets a card.
  const syncCards = () => setImmediate(() => cards.sync(unanswered(state)));
  ledger.on('recorded', (events) => {
    if (events.some(({ type }) => type === 'approval_settled')) stops.sawCard();
    syncCards();
  });
  server.on('reconnect', () => cards.parkAgain());
  syncCards();
  return { runner, cards };
}
