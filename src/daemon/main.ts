import { messageOf } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';
import { runDaemon } from './daemon.ts';

// The supervisor restarts us, and shows the last line of a crash to the user.
process.on('uncaughtException', (error) => {
  console.error(`${error.stack}\n${messageOf(error)}`);
  process.exit(1);
});

await runDaemon(new Bridge(process.argv[2] ?? ''));
process.exit(0);
