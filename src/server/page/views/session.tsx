import { deleteSession } from '../api.ts';
import type { Conversation } from '../conversation.ts';
import { useAction } from '../hooks.ts';
import type { Session } from '../shapes.ts';
import { compact, hasEnded, titleOf, tokensOf } from '../wording.ts';
import { CardView } from './cards.tsx';
import { Composer } from './composer.tsx';
import { inPlace, Status } from './session-list.tsx';
import { Problem } from './text.tsx';
import { Transcript } from './transcript.tsx';

function Usage({ session }: { session: Session }) {
  const { llm_model, last_total_tokens: used, context_window: size } = session;
  const { input, cached, output } = tokensOf(session);
  return (
    <footer class="usage">
      <span class="model">{llm_model}</span>
      {input > 0 && (
        <span title={`${input} tokens in, of which ${cached} cached; ${output} out`}>
          {compact(input)} in · {compact(output)} out
        </span>
      )}
      {size > 0 && (
        <span title={`${used} of ${size} tokens`}>
          <progress value={used} max={size} aria-label="Context used" /> {Math.round((100 * used) / size)}% of{' '}
          {compact(size)} context
        </span>
      )}
    </footer>
  );
}

interface Props {
  conversation: Conversation;
  session: Session;
  close: () => void;
}

export function SessionView({ conversation, session, close }: Props) {
  const deleting = useAction();
  function remove() {
    const effect = hasEnded(session) ? '' : ' Its qwen is still running.';
    if (confirm(`Delete “${titleOf(session)}” and its transcript?${effect}`))
      deleting.run(() => deleteSession(session.id).then(close));
  }
  return (
    <>
      <header>
        <a class="back" href="/" aria-label="All sessions" onClick={inPlace(close)}>
          ‹
        </a>
        <div class="heading">
          <h1>{titleOf(session)}</h1>
          <small>{session.workspace}</small>
        </div>
        <Status session={session} />
        <button class="quiet" onClick={remove}>
          Delete
        </button>
      </header>
      <Transcript conversation={conversation} session={session} />
      <div class="dock">
        <div class="cards">
          {session.pending_elicitations.map((card, index) => (
            <CardView key={card.elicitation_id} sessionId={session.id} card={card} isFirst={index === 0} />
          ))}
        </div>
        <Problem text={deleting.error} />
        {hasEnded(session) ? (
          <p class="resume">
            This session has ended. To go on, run <code>omni-qwen --resume {session.id}</code>
          </p>
        ) : (
          <>
            {session.blocked_on && <p class="blocked">qwen is {session.blocked_on}.</p>}
            <Composer session={session} />
          </>
        )}
        <Usage session={session} />
      </div>
    </>
  );
}
