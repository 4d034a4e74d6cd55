import { join } from 'node:path';
import { chromium } from 'playwright-core';
import which from 'which';
import { PATIENCE_MS } from './wait.js';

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

export async function newPage(browser, width, height) {
  const page = await browser.newPage({ viewport: { width, height } });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Saves a screenshot, if TEST_SCREENSHOTS names a folder. */
export const snap = (page, name) =>
  process.env.TEST_SCREENSHOTS && page.screenshot({ path: join(process.env.TEST_SCREENSHOTS, `${name}.png`) });

/** Sends a message from Omnigent's composer. */
export async function say(page, text) {
  await page.getByRole('textbox', { name: 'Message the agent' }).fill(text);
  await page.getByRole('button', { name: 'Send', exact: true }).click();
}
