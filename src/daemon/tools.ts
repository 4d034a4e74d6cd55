import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../base/failure.ts';
import { readText } from '../base/files.ts';
import { awaitsChildren } from '../core/children.ts';
import type { Decision, GateRequest } from '../core/consent/decisions.ts';
import type { Subject } from '../core/events.ts';
import type { Gate } from '../policy/gate.ts';
import type { Tasks } from '../tools/children/tasks.ts';
import { needsNoConsent } from '../tools/consent.ts';
import { createEndpoint } from '../tools/endpoint.ts';
import type { ToolSession } from '../tools/surroundings.ts';
import { toolboxOf } from '../tools/toolbox.ts';
import { SERVED_PREFIX, servedToolOf } from '../wire/policy-names.ts';
import type { Log } from './log.ts';

const MAX_JUDGED_CALLS = 50;

/** Serves the session's tools behind its gate, and looks after its children. */
export class ServedTools {
  private readonly session: ToolSession;
  /** The calls that a hook has had judged, and that have not come yet. */
  private judged: Subject[] = [];
  private tasks: Promise<Tasks> | undefined;
  private isServing = false;

  constructor(
    session: Omit<ToolSession, 'settled'>,
    private readonly gate: Gate,
    private readonly log: Log,
  ) {
    this.session = { ...session, settled: async () => (await this.tasks)?.settled() };
    const tend = () => awaitsChildren(session.ledger.state) && void this.loadTasks().then(({ wake }) => wake());
    session.ledger.on('recorded', (events) => events.some(({ type }) => type === 'child_tasked') && tend());
    tend();
  }

  /** `fd` is a socket that listens already. */
  serve(fd: number): void {
    const secret = readText(this.session.ledger.bridge.toolsSecret);
    if (!secret) return;
    const toolbox = toolboxOf(this.session);
    const call = async (name: string, input: Subject['input']) => {
      await this.requireVerdict({ phase: 'tool_call', tool: SERVED_PREFIX + name, input });
      return toolbox.call(name, input);
    };
    createEndpoint(secret, { list: () => toolbox.list(), call })
      .on('error', (error) => this.log.problem('serving the tools', error))
      .listen({ fd });
    this.isServing = true;
  }

  /** Call with the gate's decision on each hook. It waives qwen's question where a call needs no consent. */
  amend({ moment, subject }: GateRequest, decision: Decision): Decision {
    if (!this.isServing || !servedToolOf(subject.tool) || decision.action === 'deny') return decision;
    if (moment === 'run') this.judged = [...this.judged, subject].slice(-MAX_JUDGED_CALLS);
    return moment === 'consent' && decision.action === 'pass' && needsNoConsent(subject, this.session)
      ? { action: 'waive' }
      : decision;
  }

  /** Resolves once no child's launch is under way. */
  async settled(): Promise<void> {
    await this.session.settled();
  }

  /** A call that no hook announced comes from another client, or from before a restart, and is judged here. */
  private async requireVerdict(subject: Subject): Promise<void> {
    const announced = this.judged.find(
      ({ tool, input }) => tool === subject.tool && isDeepStrictEqual(input, subject.input),
    );
    this.judged = this.judged.filter((other) => other !== announced);
    if (this.session.ledger.state.end) throw new Failure('session_ended', 'The session has ended.', '');
    if (announced) return;
    const decision = await this.gate.decide({ moment: 'run', subject, caller: 'background', startedAt: Date.now() });
    if ('reason' in decision) throw new Failure('usage', decision.reason, '');
  }

  private loadTasks(): Promise<Tasks> {
    const problem = (error: unknown) => this.log.problem("following a child's task", error);
    return (this.tasks ??= import('../tools/children/tasks.ts').then(({ Tasks }) => new Tasks(this.session, problem)));
  }
}
