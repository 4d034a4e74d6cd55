import { BuiltIn } from '../base/built-in.ts';
import { LISTENER_FD, reportCrashes } from '../base/supervised.ts';
import { startServer } from './server.ts';

const IDLE_MS = (Number(process.env.OMNI_QWEN_IDLE_SECONDS) || 30 * 60) * 1000;

reportCrashes();
void startServer(new BuiltIn(), { fd: LISTENER_FD }).then((unusedForMs) =>
  setInterval(() => unusedForMs() > IDLE_MS && process.exit(0), IDLE_MS / 10),
);
