import { basename } from 'node:path';
import { Option, type Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { Failure } from '../../base/failure.ts';
import type { StartOptions } from '../start/options.ts';
import { newProgram, onApprovalOption, timeoutOption } from './options.ts';
import { splitArguments } from './split.ts';
import { subcommands } from './subcommands.ts';

/** They travel with qwen's options, so that a resume repeats them. */
const BUDGETS = `Budgets, for each message and with its sub-agents:
  --max-tool-calls <n>     stop the turn before a further tool call
  --max-session-turns <n>  stop it before a further model call
  --max-total-tokens <n>   stop it once it has used this many tokens
  --max-wall-time <time>   stop it after this long, such as 90, 5m or 1.5h`;

function startCommand(others: Command): Command {
  const help = others.createHelp();
  const width = help.longestSubcommandTermLength(others, help);
  const list = others.commands.map(
    (command) => `  ${help.subcommandTerm(command).padEnd(width)}  ${command.description()}`,
  );
  return newProgram()
    .usage('[options] [qwen options] ["a prompt"]\n       omni-qwen <command> [options]')
    .description(
      "Start qwen, attach this terminal, and mirror the session to a server. Other options, and qwen's own commands, go to qwen.",
    )
    .version(manifest.version, '-v, --version')
    .option('--server <url>', 'the server, or "local" (also OMNI_QWEN_SERVER)')
    .option(
      '-r, --resume [id]',
      "attach to a session, or go on with it or with a chat of plain qwen's; no id opens a picker",
    )
    .addOption(new Option('-c, --continue', "resume this folder's latest session").conflicts('resume'))
    .option('--detach', 'start, wait until qwen is ready, print the id and return')
    .option('-p, --prompt <text>', 'run one turn, print the answer and stop; piped input goes ahead of the text')
    .addOption(
      new Option('-o, --output-format <format>', 'print that turn as qwen does')
        .choices(['text', 'json', 'stream-json'])
        .conflicts(['json', 'detach']),
    )
    .option('--include-partial-messages', 'with stream-json, also print stream events')
    .addOption(
      new Option(
        '--json-schema <schema>',
        "with a prompt, print a result that fits this JSON Schema, or @FILE's",
      ).conflicts('detach'),
    )
    .option('--fork-session', 'with --resume or --continue, go on in a copy')
    .option('--new-provider', "with a resume, let the history go to the provider that this shell's variables name")
    .addOption(
      new Option('--session-id <uuid>', "the id of the new session's chat in qwen").conflicts(['resume', 'continue']),
    )
    .addOption(onApprovalOption())
    .addOption(
      new Option(
        '--policy <mode>',
        'with no verdict from the server: deny the call, ask the person, or never check',
      ).choices(['enforce', 'ask', 'off']),
    )
    .option('--title <text>', "the session's title")
    .option('--json', 'print JSON')
    .addOption(timeoutOption())
    .addHelpText(
      'after',
      `\n${BUDGETS}\n\nCommands:\n${list.join('\n')}\n\nExamples:\n  omni-qwen --server https://omnigent.example.com --yolo\n  git diff | omni-qwen -p 'Review this change' --timeout 300`,
    );
}

/** A mistyped command must not go to a model: that is one bare word, or a word and a session's id. */
const isMistake = ([first = '', second, third]: string[]) =>
  /^[\w-]+$/.test(first) &&
  (second === undefined || (/^(?=.*\d)[0-9a-f]{4,32}$/.test(second) && !third?.match(/^[a-z]+$/i)));

export async function runCommandLine(argv: string[]): Promise<void> {
  const others = subcommands();
  const start = startCommand(others);
  const runPlain = async (args: string[]) => (await import('../start/plain.ts')).runPlain(args);
  if (argv[0] === '__complete') return (await import('../setup/completion.ts')).complete(argv.slice(1), start, others);
  // Under qwen's name, a script that asks for the version means qwen's.
  if (basename(process.argv[1] ?? '') === 'qwen' && ['-v', '--version'].includes(argv.join(' '))) return runPlain(argv);

  const { ours, command, passed, positionals, plain } = splitArguments(
    argv,
    start,
    others.commands.map((one) => one.name()),
  );
  if (plain ?? command === 'plain') return runPlain(plain ?? argv.slice(argv.indexOf('plain') + 1));
  if (command !== undefined) return void (await others.parseAsync(ours, { from: 'user' }));
  if (positionals[0] === 'resume' && positionals.length <= 2)
    throw new Failure('usage', 'There is no command "resume".', 'Use `omni-qwen --resume [ID]`.');
  if (/^[a-z-]+$/.test(positionals[0] ?? '') && argv[0] === positionals[0]) {
    if (await (await import('../start/plain.ts')).isQwenCommand(argv[0] ?? '')) return runPlain(argv);
  }
  if (isMistake(positionals)) {
    if (passed.length === 0) await others.parseAsync(positionals, { from: 'user' });
    throw new Failure(
      'usage',
      `"${positionals[0]}" is not an option's value.`,
      'Put a command first, or give a prompt with -p or -i.',
    );
  }
  const options = start.parse(ours, { from: 'user' }).opts<StartOptions>();
  await (await import('../start/start.ts')).run(options, passed, positionals.join(' '));
}
