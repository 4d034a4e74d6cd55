import { startBuiltIn } from './built-in.js';
import { startOmnigent } from './omnigent.js';

const shared = process.env.TEST_SHARED_SERVER && JSON.parse(process.env.TEST_SHARED_SERVER);

export const SERVERS = { 'built-in': startBuiltIn, omnigent: startOmnigent };

/** The kind of server under test: the shared one's, or TEST_SERVER. */
export const SERVER_KIND = shared ? (shared.kind ?? 'omnigent') : (process.env.TEST_SERVER ?? 'built-in');

/** A server of the kind under test that this test may stop and start. */
export const startOwnServer = () => SERVERS[SERVER_KIND]();

/** The server that the test runner shares between files, or a new one when a file is run alone. */
export async function sharedServer() {
  return shared ? { kind: SERVER_KIND, ...shared, close() {} } : startOwnServer();
}
