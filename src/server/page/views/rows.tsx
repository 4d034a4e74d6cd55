import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { viewOfCall } from '../calls.ts';
import type { Item } from '../shapes.ts';
import { Diff, Markdown, Output } from './text.tsx';

const MAX_UNFOLDED_DIFF_LINES = 24;
const MAX_SUMMARY_CHARS = 200;

interface FoldProps {
  kind: string;
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** Its content joins the document only while it is open. */
function Fold({ kind, summary, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class={`fold ${kind}`} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="folded">{children}</div>}
    </details>
  );
}

export function Thinking({ text }: { text: string }) {
  const summary = (
    <>
      <b>Thinking</b> <span class="subject">{text.slice(0, MAX_SUMMARY_CHARS)}</span>
    </>
  );
  return (
    <Fold kind="thinking" summary={summary}>
      <Markdown text={text} />
    </Fold>
  );
}

/** The first line says whether a change was made. The rest repeats the file. */
function ChangeResult({ text }: { text: string }) {
  return (
    <Fold kind="outcome" summary={<span class="subject">{text.slice(0, MAX_SUMMARY_CHARS).split('\n')[0]}</span>}>
      <Output text={text} />
    </Fold>
  );
}

interface RowProps {
  item: Item;
  result: string | undefined;
  workspace: string;
}

function ToolCall({ item, result, workspace }: RowProps) {
  const { subject, diff, detail } = useMemo(() => viewOfCall(item.name, item.arguments, workspace), [item, workspace]);
  const linesWith = (mark: string) => diff?.filter((line) => line.startsWith(mark)).length;
  const summary = (
    <>
      <b>{item.name}</b> <code class="subject">{subject.slice(0, MAX_SUMMARY_CHARS)}</code>
      {diff && (
        <span class="tally">
          <ins>+{linesWith('+')}</ins> <del>−{linesWith('-')}</del>
        </span>
      )}
      {result === undefined && <span class="tally">no result yet</span>}
    </>
  );
  return (
    <Fold kind="call" summary={summary} startsOpen={diff && diff.length <= MAX_UNFOLDED_DIFF_LINES}>
      {diff ? <Diff lines={diff} /> : <Output text={detail ?? ''} />}
      {result !== undefined && (diff ? <ChangeResult text={result} /> : <Output text={result || '(no output)'} />)}
    </Fold>
  );
}

export function Prompt({ text, note }: { text: string; note?: string }) {
  return (
    <article class={note ? 'prompt pending' : 'prompt'} aria-label="You">
      {text}
      {note && <small>{note}</small>}
    </article>
  );
}

export function Reply({ text, note }: { text: string; note?: string }) {
  return (
    <article class="reply" aria-label="qwen">
      <Markdown text={text} />
      {note && <small>{note}</small>}
    </article>
  );
}

export function ItemRow(props: RowProps) {
  const { item } = props;
  switch (item.type) {
    case 'message':
      if (item.role === 'user') return <Prompt text={item.content} />;
      return <Reply text={item.content} note={item.interrupted ? 'Stopped here' : undefined} />;
    case 'reasoning':
      return <Thinking text={item.content} />;
    case 'function_call':
      return <ToolCall {...props} />;
    case 'function_call_output':
      return (
        <Fold kind="call" summary={<b>Tool result</b>}>
          <Output text={item.output} />
        </Fold>
      );
    case 'slash_command':
      return (
        <>
          <Prompt text={`/${item.name} ${item.arguments}`.trim()} />
          {item.output && <Output text={item.output} />}
        </>
      );
    case 'terminal_command':
      return <Prompt text={`!${item.input}`} />;
    case 'compaction':
      return (
        <Fold kind="call" summary={<b>Context compacted</b>}>
          <Output text={item.summary} />
        </Fold>
      );
    default:
      return (
        <aside class={item.level === 'info' ? 'notice' : 'notice error'}>
          <b>{item.title}</b>
          <p>{item.message}</p>
        </aside>
      );
  }
}
