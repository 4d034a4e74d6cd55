// The guard counts the tokens of every response. qwen's recording has only some calls, but says whose each was.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson, readText } from '../../base/files.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { EventOf, Position } from '../../core/events.ts';
import { NO_TOKENS } from '../../core/values.ts';
import { RESPONSE_FILE } from '../inside/contract.ts';
import { launchFiles } from '../launch-files.ts';
import { guardReport } from '../launch/guard-report.ts';
import { ResponseUsage } from '../requests/usage.ts';

/** How long a response waits for its record. That decides only whose call it is shown as, and never a total. */
const RECORDED_WITHIN_MS = { inTurn: 5000, between: 300 };

const text = z.string().optional().catch(undefined);
const Metered = z.object({ id: text, model: text, usage: ResponseUsage, isCutOff: z.boolean().optional() });
type Response = z.infer<typeof Metered> & { name: string; at: number };

const hasTokens = ({ usage }: Response) => usage.input_tokens + usage.output_tokens > 0;

/** Journals the cost of each model call once. */
export class Meter {
  constructor(private readonly ledger: Ledger) {}

  /** Journals a call that qwen has recorded, with the tokens of its response. */
  count(recorded: EventOf<'usage'>, id: string | undefined, at: number, src: Partial<Position>): void {
    const waiting = this.waiting();
    const hasId = (response: Response) => id !== undefined && response.id === id;
    const hasInput = ({ usage }: Response) => usage.input_tokens === recorded.input_tokens;
    const own =
      waiting.find((one) => hasId(one) && hasInput(one)) ??
      waiting.find(hasId) ??
      waiting.find((one) => (!id || !one.id) && hasInput(one));
    const tokens = own ? hasTokens(own) && own.usage : this.isMetered(at) && NO_TOKENS;
    this.ledger.record([{ ...recorded, ...tokens, ...(own?.isCutOff && { cut_off: true }) }], {
      at,
      src: { ...src, ...(own && { response: own.name }) },
    });
    if (own) this.remove(own.name);
  }

  /** Journals the responses that had ended by then as side calls. A record that still comes adds no tokens. */
  countAll(until = Infinity): void {
    this.countAsSideCalls(this.waiting().filter(({ at }) => at <= until));
  }

  private countAsSideCalls(responses: Response[]): void {
    for (const response of responses) {
      const { name, at, model = this.ledger.state.model ?? 'unknown', usage } = response;
      if (hasTokens(response))
        this.ledger.record([{ type: 'usage', model, side: true, ...usage }], { at, src: { response: name } });
      this.remove(name);
    }
  }

  /** Call at the end of the recording. Returns how soon to call again, if a response still waits. */
  countOverdue(): number | undefined {
    const patienceMs = RECORDED_WITHIN_MS[this.ledger.state.turn ? 'inTurn' : 'between'];
    const waiting = this.waiting();
    const overdue = waiting.filter(({ at }) => at <= Date.now() - patienceMs);
    this.countAsSideCalls(overdue);
    return waiting.length > overdue.length ? RECORDED_WITHIN_MS.between : undefined;
  }

  /** Without the guard, as in basic mode or before this launch, the recording's own counts hold. */
  private isMetered(at: number): boolean {
    const { bridge } = this.ledger;
    const launchedAt = statSync(launchFiles(bridge).setup, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    return at >= launchedAt && guardReport(bridge)?.patches.includes('requests') === true;
  }

  private waiting(): Response[] {
    const { bridge, state } = this.ledger;
    const responses = readdirSync(bridge.qwenDir).flatMap((name) => {
      const at = RESPONSE_FILE.exec(name)?.[1];
      if (!at) return [];
      const isCounted = name === state.position.response;
      const metered = isCounted ? undefined : parseJson(Metered, readText(join(bridge.qwenDir, name)));
      if (!metered) this.remove(name);
      return metered ? [{ ...metered, name, at: Number(at) }] : [];
    });
    return responses.sort((a, b) => a.at - b.at);
  }

  private remove(name: string): void {
    rmSync(join(this.ledger.bridge.qwenDir, name), { force: true });
  }
}
