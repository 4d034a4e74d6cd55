import { hasAll, termsOf } from '../../wire/finding.ts';
import { Item, type SearchHit } from '../../wire/items.ts';
import type { Store } from './store.ts';
import type { StoredSession } from './stored-session.ts';
import { excerptOf, matchOf, wordsIn } from './words.ts';

const MAX_HITS = 60;
const MAX_HITS_PER_SESSION = 3;

function* itemHits(store: Store, terms: string[]) {
  const counts = new Map<string, number>();
  for (const [position, sessionId] of store.matches(matchOf(terms))) {
    counts.set(sessionId, (counts.get(sessionId) ?? 0) + 1);
    const session = (counts.get(sessionId) ?? 0) <= MAX_HITS_PER_SESSION && store.session(sessionId);
    if (session) yield { session, item: Item.parse(store.itemAt(position)) };
  }
}

/** The sessions whose title has the words, then the newest items that have them all. */
export function search(store: Store, query: string): SearchHit[] {
  const terms = termsOf(query);
  if (terms.length === 0) return [];
  const hitOf = ({ id, title, workspace }: StoredSession, text: string, item_id = '') => ({
    ...{ session_id: id, title: title ?? '', workspace: workspace ?? '' },
    ...{ item_id, excerpt: excerptOf(text, terms) },
  });
  const hits: SearchHit[] = [];
  for (const { session, item } of itemHits(store, terms))
    if (hits.push(hitOf(session, wordsIn(item), item.id)) === MAX_HITS) break;
  const isNew = ({ id }: StoredSession) => !hits.some(({ session_id }) => session_id === id);
  const titled = store.sessionsTitled((title) => hasAll(title, terms), MAX_HITS).filter(isNew);
  return [...titled.map((session) => hitOf(session, session.title ?? '')), ...hits];
}
