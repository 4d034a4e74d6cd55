import { messageOf } from '../../base/failure.ts';
import { Job } from '../../base/timing.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { readJournal } from '../../bridge/journal.ts';
import { answerIdOf, awaitsChildren, type Child } from '../../core/children.ts';
import { inert } from '../../core/mentions.ts';
import { enqueue } from '../../core/queue/queue.ts';
import { TurnWatch, type TurnReport } from '../../core/turn/turn-watch.ts';
import { timeLimitOf } from '../../lifecycle/caller.ts';
import { callDaemon } from '../../lifecycle/steer/daemon-call.ts';
import { isOver, viewOf } from '../../lifecycle/view.ts';
import { ServerError } from '../../omnigent/http/client.ts';
import type { ToolSession } from '../surroundings.ts';
import { launchChild } from './launch.ts';

const LOOK_EVERY_MS = 250;
const TAKEN_WITHIN_SECONDS = 60;
const MAX_ANSWER_CHARS = 100_000;

type Task = Child['tasks'][number];
type Ending = Pick<TurnReport, 'outcome' | 'text' | 'error'>;

const ENDINGS: Record<Ending['outcome'], string> = {
  completed: 'has finished',
  failed: 'has failed',
  denied: 'was denied',
  interrupted: 'was stopped',
  over_budget: 'has reached its budget',
  needs_approval: 'needs a person',
};

export const bridgeOf = ({ child_id }: Child, { env }: ToolSession): Bridge | undefined =>
  Bridge.list(env, child_id)[0];
export const callerFor = ({ env }: ToolSession) => ({
  workspace: '/',
  env,
  timeLimit: timeLimitOf(TAKEN_WITHIN_SECONDS),
});

/** How far a task has come, by the child's journal. */
class Progress {
  readonly watch: TurnWatch;
  isQueued = false;
  private offset = 0;

  constructor(private readonly taskId: string) {
    this.watch = new TurnWatch(taskId, undefined, true);
  }

  readOn({ journal }: Bridge): void {
    for (const { events, end } of readJournal(journal, this.offset)) {
      for (const event of events) this.watch.see(event);
      this.isQueued ||= events.some((event) => event.type === 'input_queued' && event.input_id === this.taskId);
      this.offset = end;
    }
  }
}

/**
 * Hands each task in the parent's journal to its child, and brings the answer back. Both journals say how far that has
 * come, and a task's id is its message's id, so either daemon may be killed at any point.
 */
export class Tasks {
  private readonly progress = new Map<string, Progress>();
  private readonly job: Job;
  private advancing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parent: ToolSession,
    problem: (error: unknown) => void,
  ) {
    this.job = new Job(() => this.advanceAll(), problem);
  }

  readonly wake = (): void => this.job.wake();

  /** Resolves once no launch is under way. */
  settled(): Promise<unknown> {
    return this.advancing;
  }

  private async advanceAll(): Promise<void> {
    const { state } = this.parent.ledger;
    const inOrder = async (child: Child) => {
      for (const task of child.tasks) await this.advance(child, task);
    };
    const results = await (this.advancing = Promise.allSettled(state.children.map(inOrder)));
    if (awaitsChildren(state)) this.job.wakeIn(LOOK_EVERY_MS);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private async advance(child: Child, task: Task): Promise<void> {
    const progress = this.progress.get(task.task_id) ?? new Progress(task.task_id);
    this.progress.set(task.task_id, progress);
    const bridge = bridgeOf(child, this.parent);
    // Read before the journal, so that an end is never seen ahead of the answer.
    const view = bridge && viewOf(bridge);
    if (bridge) progress.readOn(bridge);
    const { watch, isQueued } = progress;
    if (watch.outcome) this.report(child, task, watch.result(watch.outcome));
    else if (!isQueued) await this.handOver(child, task);
    else if (!view || isOver(view.status))
      this.report(child, task, { outcome: 'failed', text: '', error: view?.message ?? 'It was removed.' });
  }

  private async handOver(child: Child, task: Task): Promise<void> {
    const { task_id: input_id, text } = task;
    try {
      const bridge = await launchChild(child, this.parent);
      if (child.tasks.includes(task))
        await callDaemon(
          bridge,
          { type: 'send', input_id, text: inert(text), written: { text } },
          callerFor(this.parent),
        );
    } catch (error) {
      // An outage passes, and the task is tried again.
      if (error instanceof ServerError && !error.reply.refused) throw error;
      this.report(child, task, { outcome: 'failed', text: '', error: messageOf(error) });
    }
  }

  private report(child: Child, task: Task, { outcome, text: answer, error }: Ending): void {
    const { ledger } = this.parent;
    const [{ child_id, title }, { task_id }] = [child, task];
    this.progress.delete(task_id);
    if (!child.tasks.includes(task)) return;
    const cut = answer.length > MAX_ANSWER_CHARS ? '\n[The rest is in its history.]' : '';
    // Omnigent draws a message that begins like this as a notice.
    const head = `[System: The child session ${JSON.stringify(title)} (${child_id}) ${ENDINGS[outcome]}.]`;
    const text = [head, error, `${answer.slice(0, MAX_ANSWER_CHARS)}${cut}`].filter(Boolean).join('\n');
    const message = { input_id: answerIdOf(task_id), text: inert(text), written: { text }, origin: 'child' } as const;
    ledger.record([{ type: 'child_reported', child_id, task_id }, ...enqueue(ledger.state, message)]);
  }
}
