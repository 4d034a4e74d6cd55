import { existsSync } from 'node:fs';
import { restartFirstRelease } from '../base/process/first-release.ts';
import { beginSupervised, LISTENER_FD } from '../base/process/supervised.ts';
import { restartOnUpgrade } from '../base/process/upgrade.ts';
import { Bridge } from '../bridge/bridge.ts';
import { runDaemon } from './daemon.ts';

const [dir = '', ...flags] = process.argv.slice(2);
// The session was deleted while this was down.
if (!existsSync(dir)) process.exit(0);

beginSupervised();
restartOnUpgrade('daemon');
void restartFirstRelease();
const given = {
  toolsListener: flags.includes('--tools') ? LISTENER_FD : undefined,
  hasOwnEnv: flags.includes('--own-env'),
};
void runDaemon(new Bridge(dir), given).then(() => process.exit(0));
