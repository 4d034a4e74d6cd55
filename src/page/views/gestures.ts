// Keys and clicks that are not meant for what they land on.

/** The `keyCode` of a key that an input method has taken. */
const INPUT_METHOD_KEY = 229;
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 16;

/** Safari ends a composition ahead of the key that confirms it, so `isComposing` alone does not tell. */
export const isForInputMethod = (event: KeyboardEvent) => event.isComposing || event.keyCode === INPUT_METHOD_KEY;

/** Keeps an input method's keys from every handler, form and dialog of the page. A terminal reads them itself. */
export function shieldInputMethods(): void {
  function shield(event: KeyboardEvent) {
    if (!isForInputMethod(event) || (event.target instanceof Element && event.target.closest('.xterm'))) return;
    event.stopImmediatePropagation();
    if (!event.isComposing && ['Enter', 'Escape'].includes(event.key)) event.preventDefault();
  }
  addEventListener('keydown', shield, { capture: true });
}

let lastClick: MouseEvent | undefined;

/** For a button whose row goes when it is clicked, so that a double click would also hit the row that moves up. */
export function onSingleClick(act: () => void) {
  return (click: MouseEvent) => {
    const isSecond =
      lastClick &&
      click.detail > 0 &&
      click.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(click.screenX - lastClick.screenX, click.screenY - lastClick.screenY) < DOUBLE_CLICK_PX;
    lastClick = click;
    if (!isSecond) act();
  };
}
