import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { Observation } from '../session/observations.ts';
import type { SpooledHook } from './hooks.ts';
import type { BasicMode } from './older/basic-mode.ts';
import { isOld } from './version.ts';

/** Makes what an old qwen writes read like the current one's. The current one needs none of it. */
export interface Adapter {
  amendHook?(hook: SpooledHook): SpooledHook;
  amend?(seen: Observation): Observation | undefined;
  /** Stands in for the hooks, the stream and the input file. */
  basic?: BasicMode;
}

export async function loadAdapter(ledger: Ledger): Promise<Adapter> {
  const { qwen } = required(ledger.bridge.launch);
  if (qwen?.basic) return (await import('./older/basic-mode.ts')).basicAdapter(ledger, qwen);
  return isOld(qwen?.version) ? (await import('./older/amend.ts')).oldAdapter(ledger) : {};
}
