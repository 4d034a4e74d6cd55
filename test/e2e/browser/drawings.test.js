import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchBrowser } from '../../support/browser.js';
import { startBuiltIn } from '../../support/built-in.js';
import { assertUsable, item, openPage, PHONE, said, storedSession } from '../../support/page.js';
import { until } from '../../support/wait.js';

let browser, server;
before(async () => ([browser, server] = await Promise.all([launchBrowser(), startBuiltIn()])));
after(() => Promise.all([browser?.close(), server?.close()]));

const fenced = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;
const FLOW =
  'flowchart LR\nA["Start & <br> go"] --> B{Is it whole?}\nB -->|yes| C[Draw it]\nB -->|no| D[Show the source]';
const SEQUENCE = 'sequenceDiagram\nPage->>Server: GET /items\nServer-->>Page: items';
const SUM = String.raw`\sum_{k=1}^{n} k^2 = \frac{n(n+1)(2n+1)}{6} \qquad \begin{pmatrix} a & b \\ c & d \end{pmatrix}`;

async function opened(t, events, options, fields) {
  const session = await storedSession(server, events, fields);
  return { ...session, page: await openPage(t, { browser, server }, session.path, options) };
}
const imagesIn = (page) =>
  page.locator('.diagram img').evaluateAll((all) => all.map((one) => one.naturalWidth > 0 && one.currentSrc));

test('formulas and diagrams are drawn in both themes, and their libraries come only with the first of each', async (t) => {
  const { page, add } = await opened(t, [said('It costs $5 and $10.')]);
  await page.getByText('It costs $5 and $10.').waitFor();
  const fetched = () =>
    page.evaluate(() =>
      performance.getEntriesByType('resource').flatMap(({ name }) => /(formula|mermaid)\.js/.exec(name)?.[1] ?? []),
    );
  assert.deepEqual(await fetched(), []);

  await add([said(`With $a*b*c$ and $p = 50%$:\n$$\n${SUM}\n$$\nBut $\\frac{1$ is broken.`)]);
  await page.locator('.katex-display').waitFor();
  assert.deepEqual(await page.locator('p .katex-html').allTextContents(), ['a∗b∗c', 'p=50%']);
  await page.getByText('But $\\frac{1$ is broken.').waitFor();
  await until(() => page.evaluate(() => [...document.fonts].some(({ status }) => status === 'loaded')));
  assert.deepEqual(await fetched(), ['formula']);

  await add([said([FLOW, 'flowchart LR\nA --> -->', SEQUENCE].map(fenced).join('\n'))]);
  const light = await until(async () => (await imagesIn(page)).filter(Boolean).length === 2 && imagesIn(page));
  assert.match(decodeURIComponent(light[0]), /whole\?/);
  assert.deepEqual(await page.locator('.markdown > .code code').allTextContents(), ['flowchart LR\nA --> -->\n']);
  await page.emulateMedia({ colorScheme: 'dark' });
  await until(async () => (await imagesIn(page)).every((image, index) => image && image !== light[index]));
  for (const viewport of [
    { width: 1200, height: 900 },
    { width: 390, height: 844 },
  ]) {
    await page.setViewportSize(viewport);
    await assertUsable(page, 'drawings');
  }
  await page.getByText('Source', { exact: true }).first().click();
  await page.locator('.diagram code', { hasText: 'Start & <br> go' }).waitFor();
});

test('what a model puts in a formula or a diagram stays text', async (t) => {
  const diagram = [
    '%%{init: {"securityLevel": "loose", "htmlLabels": true, "flowchart": {"htmlLabels": true}, "themeCSS": "* {background: url(/x)}"}}%%',
    'flowchart LR\nA["<img src=/x>"] --> B\nclick B "javascript:document.title=1"',
  ].join('\n');
  const formulas = String.raw`$\href{/x}{a}$ $\includegraphics{/x}$ $\text{<img src=/x>}$`;
  const { page, add } = await opened(t, [said('ready')], PHONE);
  const asked = [];
  page.on('request', (request) => request.url().endsWith('/x') && asked.push(request.url()));
  await add([said(`${formulas}\n${fenced(diagram)}`)]);
  await until(async () => (await imagesIn(page))[0]);
  await page.locator('.katex').waitFor();
  await page.getByText(String.raw`$\href{/x}{a}$`).waitFor();
  assert.equal(
    await page.locator('.transcript :is(a, svg, img:not(.diagram img)), body > :not(#app, noscript)').count(),
    0,
  );
  assert.deepEqual([asked, (await page.title()).includes('1')], [[], false]);
  await assertUsable(page, 'hostile-drawings');
});

test('a search finds a title in any case, and marks its words in view, far down a long result', async (t) => {
  const output = `${'a line of no interest\n'.repeat(1500)}Ein Überblick, nicht darüber.\n${'and more\n'.repeat(100)}`;
  const call = [
    item('function_call', { name: 'read_file', call_id: 'c' }),
    item('function_call_output', { call_id: 'c', output }),
  ];
  await storedSession(server, [], { title: 'Über die Brücke' });
  const { page } = await opened(t, [...call, said('the end')], undefined, { title: 'Notes' });
  await page.getByLabel('Search all').fill('über');
  await page.getByText('2 results').waitFor();
  assert.deepEqual(await page.locator('.hits mark').allTextContents(), ['Über', 'Über']);
  await page.locator('.hits a', { hasText: 'Notes' }).click();
  const marks = () =>
    page.evaluate(() =>
      [...(CSS.highlights.get('sought') ?? [])].map((range) => {
        const { left, top } = range.getBoundingClientRect();
        return [String(range), document.elementFromPoint(left + 2, top + 2) === range.startContainer.parentElement];
      }),
    );
  assert.deepEqual(await until(async () => (await marks()).length > 0 && marks()), [['Über', true]]);
  await assertUsable(page, 'marked');
});

test("an error's commands are code, and a quoted prompt keeps its backticks", async (t) => {
  const notice = (code) => item('error', { code, title: code, message: 'Run `ls` now.' });
  const { page } = await opened(t, [notice('qwen_crashed'), notice('message_withdrawn')]);
  await page.getByText('message_withdrawn').waitFor();
  assert.deepEqual(await page.locator('.notice p').allInnerTexts(), ['Run ls now.', 'Run `ls` now.']);
  await page.route('**/v1/search*', (route) => route.abort());
  await page.getByLabel('Search all').fill('a');
  await page.getByRole('alert').locator('code', { hasText: 'omni-qwen serve' }).waitFor();
});

test('a result that comes after its call was closed as stopped takes the place in its row', async (t) => {
  const result = (call_status, output) => item('function_call_output', { call_id: 'c', call_status, output });
  const { page, add } = await opened(t, [
    item('function_call', { name: 'glob', call_id: 'c' }),
    result('cancelled', ''),
  ]);
  await page.locator('.outcome', { hasText: 'Stopped' }).click();
  await add([result('ok', 'a.txt')]);
  await page.getByText('a.txt').waitFor();
  assert.deepEqual(await page.locator('.call .outcome').allInnerTexts(), ['Done']);
  assert.equal(await page.locator('.call').count(), 1);
});

test('a diagram that would lose characters, or is no image, shows its source, and a long number is not cut', async (t) => {
  const sources = ['flowchart LR\nA --> B["Promise<User>"]', 'sequenceDiagram\nA->>B: hi #1; ok'];
  const { page } = await opened(t, [said(`1986. A year\n\n${sources.map(fenced).join('\n')}`)], PHONE);
  await until(async () => (await imagesIn(page))[0]);
  await page.locator('.diagram code', { hasText: 'Promise<User>' }).waitFor();
  await page.locator('.markdown > .code', { hasText: 'hi #1; ok' }).waitFor();
  const position = await page.getByText('A year').evaluate((node) => getComputedStyle(node).listStylePosition);
  assert.deepEqual([position, (await imagesIn(page)).length], ['inside', 1]);
});
