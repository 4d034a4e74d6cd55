import { chromium } from 'playwright-core';
import which from 'which';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
];

/** Headless Chromium, from TEST_CHROMIUM or PATH. */
export function launchBrowser() {
  const names = [process.env.TEST_CHROMIUM, 'chromium', 'chromium-browser', 'google-chrome'].filter(Boolean);
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('The browser tests need Chromium on PATH, or its path in TEST_CHROMIUM.');
  return chromium.launch({ executablePath, args: QUIET });
}
