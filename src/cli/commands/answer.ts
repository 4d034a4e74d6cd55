import { Failure } from '../../base/failure.ts';
import { formOf } from '../../session/questions.ts';
import { callDaemon } from '../daemon-call.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { requireLocal } from '../lookup.ts';
import { note, printJson, type JsonOption } from '../output.ts';
import { requireLive, type SessionView } from '../view.ts';

interface AnswerOptions extends JsonOption, TimeoutOption {
  answer?: string[];
}

type Approval = SessionView['pending_approvals'][number];

const noSuchApproval = (message: string) =>
  new Failure('no_approval', message, '`omni-qwen status ID` shows what the session waits for.');

/** Serves both `approve` and `deny`. */
export async function run(
  id: string,
  request: string | undefined,
  options: AnswerOptions,
  command: { name(): string },
): Promise<void> {
  const allowed = command.name() === 'approve';
  const bridge = requireLocal(id);
  const session = requireLive(bridge);
  const approval = chooseApproval(session, request);
  const choices = allowed ? choicesFor(approval, options.answer ?? []) : undefined;
  const isFirst = await callDaemon(
    bridge,
    { type: 'answer', id: approval.id, allowed, choices },
    new Deadline(options.timeout),
  );
  if (!isFirst) throw noSuchApproval('Somebody else answered first.');
  if (options.json) printJson({ session_id: session.id, id: approval.id, tool: approval.tool, allowed });
  else note(`${allowed ? 'Approved' : 'Denied'} ${approval.tool}.`);
}

function chooseApproval({ pending_approvals }: SessionView, request = ''): Approval {
  const [match, ...others] = pending_approvals.filter(({ id }) => id.startsWith(request));
  if (!match) throw noSuchApproval(request ? `No approval "${request}" is open.` : 'No approval is open.');
  if (others.length === 0) return match;
  const names = [match, ...others].map(({ id, tool }) => `${id} (${tool})`).join(', ');
  throw new Failure('usage', `Several approvals are open: ${names}.`, 'Name one after the session.');
}

function choicesFor(approval: Approval, answers: string[]): string[][] | undefined {
  const form = approval.reason === undefined ? formOf(approval) : undefined;
  if (answers.length !== (form?.length ?? 0)) {
    throw new Failure(
      'usage',
      `This request has ${form?.length === 1 ? 'one question' : `${form?.length ?? 'no'} questions`}.`,
      form ? 'Give one --answer for each, in order.' : 'Leave out --answer.',
    );
  }
  return form?.map(
    ({ multiSelect }, index) => (multiSelect ? answers[index]?.split(/,\s*/) : answers.slice(index, index + 1)) ?? [],
  );
}
