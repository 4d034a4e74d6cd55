import { BuiltIn } from '../built-in/files.ts';
import { LISTENER_FD, beginSupervised } from '../base/process/supervised.ts';
import { restartOnUpgrade } from '../base/process/upgrade.ts';
import { startServer } from './server.ts';

const IDLE_MS = (Number(process.env.OMNI_QWEN_IDLE_SECONDS) || 30 * 60) * 1000;

beginSupervised();
restartOnUpgrade('server');
void startServer(new BuiltIn(process.env), { fd: LISTENER_FD }).then((unusedForMs) =>
  setInterval(() => unusedForMs() > IDLE_MS && process.exit(0), IDLE_MS / 10),
);
