// The review's keys. They work on the document, in which only the lines near the reader are drawn.
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };
/** Side by side, an unchanged line is there twice. */
const LINES = '.line:not(.twin)';

export function showFile(file: Element | null | undefined): void {
  file?.scrollIntoView();
  file?.querySelector<HTMLElement>('.file-name')?.focus({ preventScroll: true });
}

export function onReviewKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const [target, review] = [event.target as HTMLElement, event.currentTarget as HTMLElement];
  if (ctrlKey || metaKey || altKey || target.closest('textarea, select, dialog, input:not([type=checkbox])')) return;
  const top = review.querySelector('.diffs')!.getBoundingClientRect().top;
  const isInSight = (element: Element) => element.getBoundingClientRect().bottom > top + 1;
  const files = [...review.querySelectorAll('.file')];
  const focused = target.closest('.file');
  const file = focused ?? files.find(isInSight);
  if (!file) return;

  if (key === 'j' || key === 'k') showFile(focused ? files[files.indexOf(file) + STEPS[key]!] : file);
  else if (key === 'v') file.querySelector<HTMLElement>('.viewed input')!.click();
  else if (key === 'Enter' && target.matches('.line')) target.querySelector<HTMLElement>('.number')!.click();
  else if (focused && Object.hasOwn(STEPS, key)) {
    const lines = [...review.querySelectorAll<HTMLElement>(LINES)];
    const first = [...file.querySelectorAll<HTMLElement>(LINES)].find(isInSight);
    const next = lines.includes(target) ? lines[lines.indexOf(target) + STEPS[key]!] : first;
    if (!next) return;
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: 'nearest' });
  } else return;
  event.preventDefault();
}
