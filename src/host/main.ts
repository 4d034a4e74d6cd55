import { beginSupervised } from '../base/process/supervised.ts';
import { restartOnUpgrade } from '../base/process/upgrade.ts';
import { HostFiles } from '../bridge/host-files.ts';
import { runHost } from './run.ts';

beginSupervised();
restartOnUpgrade('host');
void runHost(new HostFiles(process.argv[2] ?? ''), process.env).then(() => process.exit(0));
