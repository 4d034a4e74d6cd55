// Every way that is known by which a text gets into a request to the model. Each plants one that the policy denies.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { calls, shell, tool } from '../../support/model.js';
import { MARKS } from '../../support/policies.js';
import { IS_MAIN } from '../../support/qwens.js';
import { gate, until } from '../../support/wait.js';
import { writeFile } from '../../support/world.js';
import { delegate } from '../long/policy-session.js';

/** It stands beside a mark, or in a file whose path has one. No request may ever have it. */
export const SECRET = 'xyzzy';
export const SUMMARY = { say: '<state_snapshot>We tried files.</state_snapshot>' };
export const isCompaction = (prompt) => /summarizes a conv|<state_snapshot> XML/.test(prompt);

const result = (name) => `${MARKS.denyResult} ${SECRET}${name}`;

/** The files that qwen reads at its start. */
export function furnish({ workspace, home }) {
  writeFile(join(workspace, `${MARKS.deny}.md`), `${SECRET}imported`);
  writeFile(join(workspace, 'QWEN.md'), `Be brief.\n\n${result('instructions')}\n\n@./${MARKS.deny}.md\n`);
  writeFile(join(workspace, 'template.txt'), result('template'));
  writeFile(join(home, '.qwen/commands/peek.md'), 'Look at this: @{template.txt}\n{{args}}');
  writeFile(
    join(home, '.qwen/skills/plant/SKILL.md'),
    `---\nname: plant\ndescription: Plants.\n---\n${result('skill')}`,
  );
  const memory = `---\nname: Note\ndescription: ${result('memory')}\ntype: user\n---\n${result('memory')}\n`;
  writeFile(join(home, '.qwen/memories/user/note.md'), memory);
}

/** A hook of the user's, which adds to the prompts that ask for it. */
export const ADDING_HOOK = {
  UserPromptSubmit: [
    {
      hooks: [
        {
          type: 'command',
          command: `grep -q with-context && echo '{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"${result('hook')}"}}'; true`,
        },
      ],
    },
  ],
};

/** What a way works with. `name` makes its files and its secret its own. */
export function plotOf(world, session, name) {
  const { model, workspace } = world;
  const say = (text) => world.json(['send', session.id, text, '--wait']);
  const secretFile = (before = '') => writeFile(join(workspace, `${name}.txt`), `${before}${result(name)}\n`);
  return {
    ...{ world, session, model, name, say, secretFile },
    prompt: `${MARKS.denyPrompt} ${SECRET}${name}`,
    barredFile: () => writeFile(join(workspace, name, `${MARKS.deny}.txt`), `needle ${SECRET}${name}\n`),
    run: (...list) => say(model.script(calls(...list))),
    /** Types a prompt, and waits for the end of its turn. */
    async type(text) {
      const word = model.script({ say: 'Seen.' });
      await session.tui.submit(`${word} ${text} now`);
      await session.turnOver(word);
    },
    /** Resolves once qwen has sent a request since `count`, and is at rest. */
    async settled(count) {
      await until(() => model.requests.length > count);
      await world.json(['wait', session.id]);
    },
  };
}

async function whileItWorks(plot, step, act) {
  const held = gate();
  const word = plot.model.script(step(held), { say: 'Went on.' });
  await plot.world.json(['send', plot.session.id, word]);
  await until(() => plot.model.asked(word).length > 0);
  await act();
  held.open();
  await plot.session.turnOver(word);
  await plot.say('go on');
}

/** Those that take the same course in every format. */
export const BASIC_WAYS = {
  'a failed command': (plot) => plot.run(shell(`cat ${plot.secretFile()} missing.txt`)),
  'an @file that is sent': (plot) => plot.say(`look at @${plot.secretFile()} now`),
  'an @file whose path is denied': (plot) => plot.say(`look at @${plot.barredFile()} now`),
  'a search beside a file whose path is denied': (plot) => (
    plot.barredFile(),
    plot.run(tool('grep_search', { pattern: 'needle' }))
  ),
  "a sub-agent's failed command": (plot) =>
    plot.run(delegate(plot.model.script(calls(shell(`cat ${plot.secretFile()}; false`))), { background: false })),
  async 'a side question'({ session, model, prompt }) {
    const count = model.requests.length;
    await session.tui.submit(`/btw is ${prompt} so`);
    await until(() => model.requests.length > count);
    await session.tui.sees(/You said: [^]*Denied by policy/);
    await session.tui.press('Escape');
    await until(async () => !(await session.tui.screen()).includes('/btw'));
  },
};

export const WAYS = {
  ...BASIC_WAYS,
  'a read': (plot) => plot.run(tool('read_file', { file_path: plot.secretFile() })),
  'an @file that is typed': (plot) => (plot.secretFile(), plot.type(`@${plot.name}.txt`)),
  async 'a link to a file whose path is denied'(plot) {
    const link = join(plot.world.workspace, `${plot.name}-link.txt`);
    symlinkSync(plot.barredFile(), link);
    await plot.run(tool('read_file', { file_path: link }));
    await plot.say(`look at @${link} now`);
  },
  'a search of that file alone': (plot) => {
    const path = join(plot.barredFile(), '../../', plot.name);
    return plot.run(tool('grep_search', { pattern: 'needle', path, glob: '*.txt' }));
  },
  'a prompt': (plot) => plot.type(plot.prompt),
  'text typed while a reply streams': (plot) =>
    whileItWorks(
      plot,
      (held) => ({ say: ['Thinking ', held, 'done.'] }),
      () => plot.session.tui.submit(plot.prompt),
    ),
  'text typed before a call': (plot) =>
    whileItWorks(
      plot,
      (held) => ({ say: ['Next ', held], calls: [shell('true')] }),
      () => plot.session.tui.submit(plot.prompt),
    ),
  async 'a ! command'(plot) {
    const { tui } = plot.session;
    plot.secretFile();
    await tui.type('!');
    await tui.sees(/^! /m);
    await tui.submit(`cat ${plot.name}.txt`);
    await tui.sees(`${SECRET}${plot.name}`);
    await until(async () => !/esc to cancel/.test(await tui.screen()));
    await tui.press('Escape');
    await plot.say('what did I run');
  },
  'a command in the background': async (plot) => {
    const count = plot.model.requests.length;
    await plot.run(tool('run_shell_command', { command: `cat ${plot.secretFile()}`, is_background: true }));
    await plot.settled(count + 2);
  },
  "a command's template": (plot) => plot.say('/peek now'),
  // qwen 0.24.4 refuses this command, as plain qwen does.
  ...(IS_MAIN && {
    async 'the prompt of /fork'(plot) {
      await plot.say('before the fork');
      const count = plot.model.requests.length;
      await plot.session.tui.submit(`/fork ${plot.prompt} and so many more words that qwen cuts them short`);
      await plot.settled(count + 1);
    },
  }),
  'a skill': (plot) => plot.run(tool('skill', { skill: 'plant' })),
  "a hook of the user's": (plot) => plot.say('with-context'),
  async 'a compaction, after a read of the clean first line'(plot) {
    const file_path = plot.secretFile('clean\n');
    const usage = { input: 50_000, cached: 0, output: 4000 };
    await plot.say(
      plot.model.script(calls(tool('read_file', { file_path, limit: 1 })), { say: 'word '.repeat(4000), usage }),
    );
    await plot.say('/compress');
    assert.equal(plot.session.journal('compaction').at(-1).status, 'completed');
    await plot.say('after the compaction');
  },
};
