import { reportCrashes } from '../base/supervised.ts';
import { Bridge } from '../bridge/bridge.ts';
import { runDaemon } from './daemon.ts';

reportCrashes();
void runDaemon(new Bridge(process.argv[2] ?? '')).then(() => process.exit(0));
