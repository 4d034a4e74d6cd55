import { parseJson } from '../../base/files.ts';
import type { Route } from '../../bridge/control-socket.ts';
import { PASS, type Decision, type GateRequest } from '../../core/consent/decisions.ts';
import type { SessionState } from '../../core/state.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { readGateRequest } from '../hooks/deciding.ts';
import { hookReply } from '../hooks/replies.ts';
import { HookPayload } from '../read/hook-spool.ts';
import { readRequest } from '../requests/formats.ts';
import { passagesOf, type Passage } from '../requests/passages.ts';

/** Words that decide a verdict wherever they stand in a call, a prompt or a result. */
export const MARKS = { deny: 'policy-denies', ask: 'policy-asks', consent: 'person-decides', unhooked: 'no-hook-sees' };

/** Stands in for the policy. It reads qwen's hooks and words its replies as the daemon does. */
export class Judge {
  readonly requests: GateRequest[] = [];
  /** The events whose payload could not be read. */
  readonly unreadable = new Set<string | null>();
  hasNamedPrompt = false;
  /** Awaited before each reply. */
  beforeReply: ((request: GateRequest) => Promise<void>) | undefined;

  constructor(
    private readonly state: SessionState,
    private readonly dialect: Dialect,
  ) {}

  static reasonFor = (moment: string) => `Refused by the probe at ${moment}.`;

  readonly route: Route = async (body, query) => {
    const request = readGateRequest(body, this.state, 0);
    if (!request) {
      this.unreadable.add(query.get('event'));
      return {};
    }
    this.hasNamedPrompt ||= Boolean(parseJson(HookPayload, body)?.submitted_prompt);
    if (request.isRewritten && !this.dialect.appliesRewrites) return {};
    this.requests.push(request);
    await this.beforeReply?.(request);
    return hookReply(request.moment, decide(request), this.dialect);
  };

  /** It withholds only what no hook can, so that a hook which qwen ignores is still found out. */
  readonly requestRoute: Route = (body) => {
    const request = readRequest(body);
    if (!request) return Promise.resolve({ refusal: 'The probe cannot read this request.' });
    const isDenied = ({ kind, text, call }: Passage) =>
      (kind === 'result' && text.includes(MARKS.unhooked)) ||
      (kind === 'file' && String(call?.input.file_path).includes(MARKS.unhooked));
    const denied = passagesOf(request).filter(isDenied);
    for (const passage of denied) passage.replace(Judge.reasonFor(`a request's ${passage.kind}`));
    return Promise.resolve(request.ruling());
  };
}

/** Calls are denied at `run` alone, the one hook that every call has. */
function decide({ moment, subject: { tool, input }, result }: GateRequest): Decision {
  const has = (mark: string) => (moment === 'result' ? (result ?? '') : JSON.stringify(input)).includes(mark);
  if (moment === 'consent') return has(MARKS.consent) || tool === 'ask_user_question' ? PASS : { action: 'waive' };
  if (has(MARKS.deny)) return { action: 'deny', reason: Judge.reasonFor(moment) };
  return moment === 'run' && has(MARKS.ask) ? { action: 'ask', reason: 'Asked by the probe.' } : PASS;
}
