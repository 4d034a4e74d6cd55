import { launchBrowser, signIn } from '../../test/support/browser.js';
import { startBuiltIn } from '../../test/support/built-in.js';
import { numbered, said, storedSession } from '../../test/support/page.js';
import { api } from '../../test/support/web.js';
import { median, samples, timed } from './report.js';

const SESSIONS = 1000;
const ITEMS_EACH = 50;
const QUERIES = ['the', 'word7', 'word123 word4', '数据', 'absent'];

const sentence = (seed) =>
  `the 数据库 ${Array.from({ length: 30 }, (_, index) => `word${(seed * 31 + index * 977) % 5000}`).join(' ')}`;

async function openingRow(server, scaled) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await signIn(page, await server.signInLink());
    const sessions = [];
    for (const count of [10_000, 100]) sessions.push({ count, ...(await storedSession(server, numbered(count))) });
    const opening = async ({ path, count }) => {
      await page.goto('about:blank');
      return timed(async () => {
        await page.goto(`${server.url}${path}`);
        await page.waitForFunction(
          (last) => globalThis.document.querySelector('.reply:last-of-type')?.textContent.trim() === last,
          `reply ${count}`,
        );
      });
    };
    const pairs = await samples(scaled(20), async () => [await opening(sessions[0]), await opening(sessions[1])]);
    const [ours, base] = [0, 1].map((side) => median(pairs.map((times) => times[side])));
    return { name: 'The page opens 10,000 items', unit: 'ms', ours, base, against: '100 items', most: 2 };
  } finally {
    await browser.close();
  }
}

async function searchRow(server, scaled) {
  await samples(SESSIONS, (at) =>
    storedSession(
      server,
      Array.from({ length: ITEMS_EACH }, (_, index) => said(sentence(at * ITEMS_EACH + index))),
    ),
  );
  const medians = [];
  for (const words of QUERIES)
    medians.push(median(await samples(scaled(20), () => timed(() => api(server, 'GET', `/v1/search?q=${words}`)))));
  return {
    name: 'Search in 1,000 sessions',
    unit: 'ms',
    ours: Math.max(...medians),
    base: 100,
    against: 'its limit',
    most: 1,
  };
}

export async function measure({ scaled }) {
  const server = await startBuiltIn();
  try {
    return [await openingRow(server, scaled), await searchRow(server, scaled)];
  } finally {
    await server.close();
  }
}
