import { useEffect } from 'preact/hooks';
import { answerCard } from '../api.ts';
import { useAction } from '../hooks.ts';
import type { Card, Question } from '../shapes.ts';
import { revealed } from '../wording.ts';
import { Diff, Markdown, Output, Problem } from './text.tsx';

/** The kind comes from the card's own words, so that a command cannot pass itself off as Markdown. */
function Preview({ message, content_preview }: Card['params']) {
  const text = revealed(content_preview);
  if (/^(qwen|A sub-agent) wants to go ahead with this plan$/.test(message)) return <Markdown text={text} />;
  if (/^(qwen|A sub-agent) wants to (edit|write) /.test(message)) {
    const hunks = text.replace(/^--- .*\n\+\+\+ .*\n/, '');
    return <Diff lines={hunks.trimEnd().split('\n')} />;
  }
  return <Output text={text} />;
}

function QuestionField({ question, name }: { question: Question; name: string }) {
  return (
    <fieldset>
      <legend>{question.question}</legend>
      {question.options.map(({ label, description }) => (
        <label>
          <input type={question.multiSelect ? 'checkbox' : 'radio'} name={name} value={label} />
          <span>
            {label} <small>{description}</small>
          </span>
        </label>
      ))}
      <input type="text" name={name} placeholder="Your own answer" aria-label="Your own answer" autocomplete="off" />
    </fieldset>
  );
}

/** Where one answer is wanted, typed text wins over a chosen option. */
function answersOf(questions: Question[], form: FormData): object {
  const entries = questions.map(({ question, multiSelect }, index) => {
    const given = form.getAll(String(index)).filter((value) => typeof value === 'string' && value.trim());
    if (given.length === 0) throw new Error(`This needs an answer: ${question}`);
    return [question, multiSelect ? given : given.at(-1)] as const;
  });
  return Object.fromEntries(entries);
}

export function CardView({ sessionId, card, isFirst }: { sessionId: string; card: Card; isFirst: boolean }) {
  const { isBusy, error, run } = useAction();
  const { message, content_preview, ask_user_question } = card.params;
  const { questions } = ask_user_question;
  const isForm = questions.length > 0;
  const hasShortcut = isFirst && !isForm;
  const answer = (action: 'accept' | 'decline', form?: FormData) =>
    run(async () => answerCard(sessionId, card.elicitation_id, action, form && answersOf(questions, form)));

  // A card never takes the focus, and the shortcut is off in a draft: a key meant for a message must not approve.
  useEffect(() => {
    if (!hasShortcut) return;
    const onKey = ({ key, ctrlKey, metaKey, repeat, target }: KeyboardEvent) => {
      const isTyping = target instanceof HTMLTextAreaElement && target.value !== '';
      if (key === 'Enter' && (ctrlKey || metaKey) && !repeat && !isTyping) answer('accept');
    };
    addEventListener('keydown', onKey, { capture: true });
    return () => removeEventListener('keydown', onKey, { capture: true });
  }, [hasShortcut]);

  function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    answer('accept', isForm ? new FormData(event.target as HTMLFormElement) : undefined);
  }

  return (
    <form class="card" aria-label={isForm ? 'Questions' : 'Approval'} onSubmit={onSubmit}>
      <div role="alert">
        <h2>{revealed(message)}</h2>
      </div>
      <div class="asked">
        {content_preview && <Preview {...card.params} />}
        {questions.map((question, index) => (
          <QuestionField question={question} name={String(index)} />
        ))}
      </div>
      <Problem text={error} />
      <div class="actions">
        {hasShortcut && <small class="keys">Ctrl+Enter approves</small>}
        <button type="button" disabled={isBusy} onClick={() => answer('decline')}>
          Decline
        </button>
        <button class="primary" disabled={isBusy}>
          {isForm ? 'Answer' : 'Approve'}
        </button>
      </div>
    </form>
  );
}
