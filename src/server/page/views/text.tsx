import { useMemo, useState } from 'preact/hooks';
import { htmlOf } from '../markdown.ts';

const FIRST_CHARS = 20_000;
const FIRST_DIFF_LINES = 200;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => htmlOf(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}

function ShowRest({ amount, unit, show }: { amount: number; unit: string; show: () => void }) {
  return (
    <button type="button" class="rest" onClick={show}>
      Show {amount.toLocaleString('en')} more {unit}
    </button>
  );
}

export function Output({ text }: { text: string }) {
  const [limit, setLimit] = useState(FIRST_CHARS);
  return (
    <pre class="output">
      {text.slice(0, limit)}
      {text.length > limit && (
        <ShowRest amount={text.length - limit} unit="characters" show={() => setLimit(Infinity)} />
      )}
    </pre>
  );
}

export function Diff({ lines }: { lines: string[] }) {
  const [limit, setLimit] = useState(FIRST_DIFF_LINES);
  return (
    <pre class="diff">
      {lines.slice(0, limit).map((line) => (
        <div class={LINE_CLASSES[line.charAt(0)]}>{line || ' '}</div>
      ))}
      {lines.length > limit && <ShowRest amount={lines.length - limit} unit="lines" show={() => setLimit(Infinity)} />}
    </pre>
  );
}

export function Problem({ text }: { text: string }) {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}
