import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { Observation } from '../session/observations.ts';
import type { SpooledHook } from './hooks.ts';
import type { BasicMode } from './older/basic-mode.ts';
import type { Screen } from './screen.ts';
import { isOld } from './version.ts';

/** Makes what an old qwen writes read like the current one's. The current one needs none of it. */
export interface Adapter {
  amendHook?(hook: SpooledHook): SpooledHook;
  amend?(seen: Observation): Observation | undefined;
  /** The keys that stop a turn, given the screen just before. */
  stopKeys?(screen: Screen): string[];
  /** Puts right what those keys did to the composer of that screen. */
  afterStopKeys?(before: Screen): Promise<void>;
  /** Stands in for the hooks, the stream and the input file. */
  basic?: BasicMode;
}

export async function loadAdapter(ledger: Ledger): Promise<Adapter> {
  const { qwen } = required(ledger.bridge.launch);
  if (qwen?.basic) return (await import('./older/basic-mode.ts')).basicAdapter(ledger, qwen);
  return isOld(qwen?.version) ? (await import('./older/amend.ts')).oldAdapter(ledger) : {};
}
