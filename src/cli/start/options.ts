import type { PolicyMode } from '../../core/consent/decisions.ts';
import type { TimeoutOption } from '../caller.ts';
import type { JsonOption } from '../output.ts';
import type { OnApprovalOption } from '../steer/report.ts';

export interface StartOptions extends JsonOption, TimeoutOption, Partial<OnApprovalOption> {
  prompt?: string;
  outputFormat?: 'text' | 'json' | 'stream-json';
  includePartialMessages?: boolean;
  jsonSchema?: string;
  server?: string;
  resume?: string | true;
  continue?: boolean;
  forkSession?: boolean;
  newProvider?: boolean;
  sessionId?: string;
  detach?: boolean;
  title?: string;
  policy?: PolicyMode;
}
