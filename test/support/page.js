// The built-in page in a browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { signIn, snap } from './browser.js';
import { PATIENCE_MS } from './wait.js';
import { api, webSession } from './web.js';

export const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core'), 'utf8');

export const signInLink = async (server, path = '/') => {
  const [route, fragment] = path.split('#');
  return `${server.url}${route}?t=${(await api(server, 'POST', '/auth/ticket')).ticket}${fragment ? `#${fragment}` : ''}`;
};

/** A signed-in page. The test fails if the page throws, breaks its content policy or asks another origin. */
export async function openPage(t, { browser, server }, path, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  const isOurs = (url) => url.replace('blob:', '').startsWith(`${server.url}/`) || url.startsWith('data:');
  context.on('request', (request) => isOurs(request.url()) || faults.push(request.url()));
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on('console', (message) => /Content Security/i.test(message.text()) && faults.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await signIn(page, await signInLink(server, path));
  return page;
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const composer = (page) => page.getByLabel('Message', { exact: true });
export const replies = (page) => page.locator('.reply').allInnerTexts();
export const statusIs = (page, words) => page.locator('header .status', { hasText: words }).waitFor();
export const openTab = (page, name) => page.getByLabel('Views').getByRole('link', { name }).click();

export async function send(page, text) {
  await composer(page).fill(text);
  await page.locator('.composer .primary').click();
}

export async function chooseInMenu(page, name) {
  await page.getByLabel('Session actions').click();
  await button(page.locator('.menu'), name).click();
}

export const item = (item_type, item_data) => ({ type: 'external_conversation_item', data: { item_type, item_data } });
export const said = (text, role = 'assistant') => item('message', { role, content: [{ type: 'output_text', text }] });
export const numbered = (count) => Array.from({ length: count }, (_, index) => said(`reply ${index + 1}`));

/** A session with no qwen behind it. */
export async function storedSession(server, events, fields = {}) {
  const { id } = await api(server, 'POST', '/v1/sessions', { workspace: '/project', ...fields });
  const web = webSession(server, id);
  async function add(list) {
    for (let at = 0; at < list.length; at += 100) await web.call('POST', '/events', list.slice(at, at + 100));
  }
  await add(events);
  const ask = (card) => web.call('POST', '/hooks/native-permission-request', { elicitation_id: 'card', ...card });
  return { id, path: `/c/${id}`, web, add, ask };
}

export function isInView(locator) {
  return locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(element.ownerDocument.elementFromPoint(left + width / 2, top + height / 2));
  });
}

/** What is tapped and smaller than a finger. A link in a sentence is as large as its words. */
function smallTargets(page) {
  const targets = page.locator(
    'button, select, summary, textarea, label.choice, input[type=text], input[type=search], a:not(p a, li p a, .markdown a)',
  );
  return targets.evaluateAll((all) =>
    all
      .filter((one) => one.checkVisibility() && !one.closest('.xterm'))
      .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44)
      .map((one) => `${one.outerHTML.slice(0, 80)} ${one.offsetWidth}×${one.offsetHeight}`),
  );
}

/** Fails on a serious finding of axe-core in either theme, on sideways scrolling, and on a touch target that is too small. */
export async function assertUsable(page, name) {
  await page.evaluate(AXE);
  const { width } = page.viewportSize();
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await snap(page, `${name}-${width}-${colorScheme}`);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`),
      [],
      `${name}, ${colorScheme}`,
    );
  }
  const boxes = page.locator('html, nav, main, .transcript, .card, .asked, .panel');
  assert.deepEqual(
    await boxes.evaluateAll((all) =>
      all.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className),
    ),
    [],
    name,
  );
  if (width <= PHONE.viewport.width) assert.deepEqual(await smallTargets(page), [], name);
}
