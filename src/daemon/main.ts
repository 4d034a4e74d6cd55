import { reportCrashes } from '../base/supervised.ts';
import { Bridge } from '../bridge/bridge.ts';
import { runDaemon } from './daemon.ts';

reportCrashes();
await runDaemon(new Bridge(process.argv[2] ?? ''));
process.exit(0);
