import type { Bridge } from '../../bridge/bridge.ts';
import type { Caller } from '../../lifecycle/caller.ts';

/** By their names in `POST /v1/sessions/ID/work/NAME`. Each checks its own body, and resolves to the reply. */
export type WorkActions = Record<string, (body: unknown, bridge: Bridge, caller: Caller) => Promise<object>>;
