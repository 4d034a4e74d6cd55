import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launchFirefox, signIn, snap } from '../../support/browser.js';
import { hostedWorld } from '../../support/host.js';
import { calls, shell } from '../../support/model.js';
import { signInLink } from '../../support/page.js';
import { gate, PATIENCE_MS, until } from '../../support/wait.js';

test('in Firefox a session starts, streams, is approved, shows its panels and is found', async (t) => {
  const [browser, world] = await Promise.all([launchFirefox(), hostedWorld({ kind: 'built-in' })]);
  t.after(() => Promise.all([browser.close(), world.close()]));
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message)).setDefaultTimeout(PATIENCE_MS);
  await page.setViewport({ width: 1400, height: 850 });
  const sees = (selector, text = '') =>
    until(() =>
      page.$$eval(
        selector,
        (all, wanted) => all.some((one) => one.textContent.replaceAll('\u00a0', ' ').includes(wanted)),
        text,
      ),
    );
  const click = (selector) => page.locator(selector).click();
  const fill = (selector, text) => page.locator(selector).fill(text);

  await signIn(page, await signInLink(world.server, '/#view=new'));
  await fill('.form input', world.folder('shop'));
  await click('.form .primary');
  const rest = gate();
  const making = { say: ['Making a', rest, ' file.'], ...calls(shell('echo foxes > made.txt')) };
  await fill(
    '.composer textarea',
    world.model.script(making, { say: '```sh\necho done\n```\n$x^2$\n```mermaid\ngraph LR\nA-->B\n```' }),
  );
  await page.keyboard.press('Enter');
  await sees('.reply', 'Making a');
  rest.open();
  await click('.card .primary');
  await sees('.outcome', 'Done · approved on the web');
  await sees('.reply .hljs-built_in', 'echo');
  await sees('.reply .katex');
  await until(() => page.$eval('.diagram img', (image) => image.naturalWidth > 0));

  await click('.tabs a[href$=terminal]');
  await sees('.xterm-rows', 'Making a file.');
  await snap(page, 'firefox');
  await click('.tabs a[href$=files]');
  await click('.panel a[href$="made.txt"]');
  await sees('.panel pre', 'foxes');
  await fill('.sessions input', 'foxes');
  await click('.hits a');
  await sees('.found', 'foxes');
  await until(() => page.evaluate(() => String([...CSS.highlights.get('sought')][0]) === 'foxes'));
  assert.deepEqual(errors, []);
});
