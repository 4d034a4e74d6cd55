import { createPatch, FILE_HEADERS_ONLY } from 'diff';
import { useEffect, useState } from 'preact/hooks';
import type { Snapshot } from '../../../wire/api.ts';
import { GIT_MODES } from '../../../wire/files.ts';
import { useLoaded } from '../../data/hooks.ts';
import { listChanges, versionsOf } from '../../data/resources.ts';
import { hrefOf } from '../../data/route.ts';
import { store } from '../../data/store.ts';
import { counted } from '../../text/wording.ts';
import { Diff, linesOfPatch, Tally } from '../parts/diff.tsx';
import { Back } from '../parts/status.tsx';
import { Path, Problem } from '../parts/text.tsx';

const MAX_DIFF_MS = 2000;
const LOOK_AGAIN_MS = 2000;
/** In a large repository the pause between two looks is this many times as long as a look. */
const PAUSE_PER_LOOK = 10;

/** Loads again after each new item, and while the page is visible, since an editor or a shell announces nothing. */
function useWatched<T>(load: (signal: AbortSignal) => Promise<T>, key: string) {
  const [round, setRound] = useState(0);
  const [pause, setPause] = useState<{ ms: number }>();
  useEffect(() => {
    if (!pause || document.hidden) return;
    const timer = setTimeout(setRound, pause.ms, round + 1);
    return () => clearTimeout(timer);
  }, [pause, document.hidden]);
  function look(signal: AbortSignal) {
    const startedAt = Date.now();
    const rest = () => setPause({ ms: Math.max(LOOK_AGAIN_MS, (Date.now() - startedAt) * PAUSE_PER_LOOK) });
    setPause(undefined);
    return load(signal).finally(() => signal.aborted || rest());
  }
  return useLoaded(look, key, `${round} ${store.conversation?.lastId}`);
}

/** What has changed that no line of a diff shows. */
function remarkOn(before: string, after: string, hasLines: boolean): string {
  if (before === after) return hasLines ? '' : 'It is as in the last commit.';
  if (!before || !after) return hasLines ? '' : after ? 'It is a new, empty file.' : 'It was empty, and is deleted.';
  if ([before, after].includes(GIT_MODES.link))
    return after === GIT_MODES.link ? 'It is now a link.' : 'It is no longer a link.';
  return after === GIT_MODES.executable ? 'It is now executable.' : 'It is no longer executable.';
}

async function changeOf(id: string, path: string, signal: AbortSignal) {
  const { before, after, mode_before, mode_after } = await versionsOf(id, path, signal);
  const patch = createPatch('file', before, after, undefined, undefined, {
    context: 3,
    timeout: MAX_DIFF_MS,
    headerOptions: FILE_HEADERS_ONLY,
  });
  if (patch === undefined) throw new Error('The two versions differ too much to be compared here.');
  const lines = before === after ? undefined : linesOfPatch(patch);
  return { lines, remark: remarkOn(mode_before, mode_after, lines !== undefined) };
}

function OneChange({ id, path }: { id: string; path: string }) {
  const { value, error } = useWatched((signal) => changeOf(id, path, signal), path);
  return (
    <>
      <div class="bar">
        <Back href={hrefOf({ id, view: 'changes' })} label="All changes" />
        <Path path={path} />
        <a class="button" href={hrefOf({ id, view: 'files', file: path })}>
          View file
        </a>
      </div>
      <Problem text={error} />
      <div class="content" tabIndex={0}>
        {value?.remark && <p class={value.lines ? 'output' : 'empty'}>{value.remark}</p>}
        {value?.lines && <Diff lines={value.lines} />}
      </div>
    </>
  );
}

function AllChanges({ id }: { id: string }) {
  const { value, error } = useWatched((signal) => listChanges(id, signal), id);
  return (
    <>
      <div class="bar">
        {value && `${value.has_more ? 'More than ' : ''}${counted(value.data.length, 'changed file')}`}
      </div>
      <Problem text={error} />
      <ul class="content entries">
        {value?.data.map(({ path, type, status, lines_added, lines_removed }) => (
          <li key={path}>
            <a href={hrefOf({ id, view: type === 'directory' ? 'files' : 'changes', file: path })}>
              <Path path={path} /> <small>{type === 'directory' ? 'new repository' : status}</small>{' '}
              <Tally added={lines_added} removed={lines_removed} />
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Changes({ session: { id } }: { session: Snapshot }) {
  const { file } = store.route;
  return file ? <OneChange id={id} path={file} /> : <AllChanges id={id} />;
}
