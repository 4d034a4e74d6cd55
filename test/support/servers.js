import { startOmnigent } from './omnigent.js';

/** A server of the kind under test that this test may stop and start. */
export function startOwnServer() {
  return startOmnigent();
}

/** The server that the test runner shares between files, or a new one when a file is run alone. */
export async function sharedServer() {
  const shared = process.env.TEST_SHARED_SERVER;
  return shared ? { ...JSON.parse(shared), close() {} } : startOwnServer();
}
